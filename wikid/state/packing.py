"""Ways to keep bytes small: compressed, or as their difference from other bytes."""

import zlib

import msgspec

_LEVEL = 4  # nearly as small as the default, in half the time
_WORTH_PACKING = 1500  # bytes; setting zlib up for less costs more than it saves
_ZLIB_MARK = b"x"
_decode_steps = msgspec.msgpack.Decoder(list[bytes | tuple[int, int]]).decode


def pack(content: bytes) -> bytes:
    """Short content stays as it is, unless it could be mistaken for packed."""
    is_kept = len(content) < _WORTH_PACKING and not content.startswith(_ZLIB_MARK)
    return content if is_kept else zlib.compress(content, _LEVEL)


def unpack(packed: bytes) -> bytes:
    return zlib.decompress(packed) if packed.startswith(_ZLIB_MARK) else packed


def difference(content: bytes, base: bytes) -> bytes:
    """The content as its new lines, and the runs of lines that the base has too."""
    base_lines = base.splitlines(keepends=True)
    places = {line: place for place, line in enumerate(base_lines)}
    steps: list[bytearray | list[int]] = []
    for line in content.splitlines(keepends=True):
        last = steps[-1] if steps else None
        if isinstance(last, list) and last[1] < len(base_lines) and base_lines[last[1]] == line:
            last[1] += 1
        elif line in places:
            steps.append([places[line], places[line] + 1])
        elif isinstance(last, bytearray):
            last += line
        else:
            steps.append(bytearray(line))
    return pack(msgspec.msgpack.encode(steps))


def restored(steps: bytes, base: bytes) -> bytes:
    """The reverse of `difference`."""
    base_lines = base.splitlines(keepends=True)
    return b"".join(
        step if isinstance(step, bytes) else b"".join(base_lines[slice(*step)]) for step in _decode_steps(unpack(steps))
    )
