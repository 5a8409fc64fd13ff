"""Write a large wiki of real text, such as an agent might keep: linked_vault.py FOLDER_OF_CLIPS PAGES DIR

The clips become its sources. Its pages are named after their commonest capitalised phrases, and each has about 3 KB
of the paragraphs that name it and of those that follow. The first mention of another page is a link, so the hubs are
those of the clips. The clips are too few to give every page its own words, so a paragraph stands on many pages.
"""

import json
import re
import shutil
import sys
from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path

PAGE_CHARACTERS = 3000
PHRASE = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+){0,3}\b")


def paragraphs_of(clip: Path) -> list[str]:
    text = re.sub(r"!?\[([^\[\]]*)\]\([^)]*\)", r"\1", clip.read_text(encoding="utf-8"))
    return [line for line in text.splitlines() if len(line) > 80 and line[0].isupper() and "[" not in line]


def with_links(text: str, title: str, titles: set[str]) -> str:
    linked = {title}

    def link(found: re.Match[str]) -> str:
        is_first = found[0] in titles and found[0] not in linked
        linked.add(found[0])
        return f"[[{found[0]}]]" if is_first else found[0]

    return PHRASE.sub(link, text)


def main(clips: Path, count: int, vault: Path) -> None:
    shutil.copytree(clips, vault / "raw", copy_function=shutil.copyfile)
    paragraphs = [(clip.name, each) for clip in sorted(clips.glob("*.md")) for each in paragraphs_of(clip)]
    places = defaultdict(list)
    for place, (_, paragraph) in enumerate(paragraphs):
        for phrase in dict.fromkeys(PHRASE.findall(paragraph)):
            places[phrase].append(place)
    phrases = [each for each, _ in Counter({each: len(found) for each, found in places.items()}).most_common(count)]
    titles = set(phrases)
    (vault / "wiki").mkdir()
    for number in range(count):
        edition, phrase = number // len(phrases), phrases[number % len(phrases)]
        title, chosen = f"{phrase} ({edition + 1})" if edition else phrase, []
        for place in chain(places[phrase], range(places[phrase][0] + 1 + edition, 2 * len(paragraphs))):
            chosen.append(paragraphs[place % len(paragraphs)])
            if sum(len(text) for _, text in chosen) > PAGE_CHARACTERS:
                break
        body = with_links("\n\n".join(text for _, text in chosen), phrase, titles)
        sources = "".join(f"  - {json.dumps(name, ensure_ascii=False)}\n" for name in dict(chosen))
        properties = f"title: {title}\ntype: entity\ntags: [news]\nupdated: 2026-12-01\nsources:\n{sources}"
        (vault / "wiki" / f"{title}.md").write_text(f"---\n{properties}---\n\n# {title}\n\n{body}\n", encoding="utf-8")
    print(f"{count:,} pages on {len(phrases):,} names")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])) if len(sys.argv) == 4 else sys.exit(__doc__)
