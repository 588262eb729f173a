"""Finds the code blocks of a Markdown page."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

FENCED = re.compile(r"^(?P<mark> *<!-- not run: .+ -->\n)? *```(?P<language>.*)\n(?P<code>(?s:.*?))^ *```$", re.M)
INDENTED_COMMAND = re.compile(r"^ {4,}(pelwave|\./run) .*", re.M)
RUNNABLE = {"sh", "c", "cpp"}
# The Python tests run those of Python.
OTHER = {"cmake", "json", "python", "text"}


@dataclass(frozen=True)
class Snippet:
    page: Path
    line: int
    language: str
    code: str


def runnable_snippets(page: Path) -> list[Snippet]:
    """Refuses a page with code that would otherwise go unnoticed."""
    text = page.read_text(encoding="utf-8")
    if command := INDENTED_COMMAND.search(FENCED.sub("", text)):
        raise SystemExit(f"{page}: put this in a block marked sh: {command[0].strip()}")
    snippets = []
    for block in FENCED.finditer(text):
        line = text.count("\n", 0, block.start("code")) + 1
        if block["mark"] or block["language"] in OTHER:
            continue
        if block["language"] not in RUNNABLE:
            raise SystemExit(f"{page}:{line}: a block's language must be one of {sorted(RUNNABLE | OTHER)}")
        snippets.append(Snippet(page, line, block["language"], textwrap.dedent(block["code"])))
    return snippets
