"""How much of a compiled vault's wiki/ is wikid's own comments, and its largest note: bookkeeping.py VAULT"""

import re
import sys
from pathlib import Path

if __name__ == "__main__":
    notes = {file: file.read_bytes() for file in Path(sys.argv[1], "wiki").rglob("*.md")}
    comments = [found for content in notes.values() for found in re.findall(rb"(?s)<!-- wikid:.*?-->", content)]
    total, kept = sum(map(len, notes.values())), sum(map(len, comments))
    largest = max(notes, key=lambda file: len(notes[file]))
    longest = max(len(line) for comment in comments for line in comment.split(b"\n"))
    print(f"{len(notes)} notes, {total:,} bytes, of which comments {kept / total:.1%}; longest line in one {longest:,}")
    print(f"largest note: {largest.name}, {len(notes[largest]):,} bytes")
