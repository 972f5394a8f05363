"""Reads the manual's pages: their code blocks, headings and links."""

import re
import shlex
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), ROOT / "traces" / "README.md"]

_FILE_NAME = re.compile(r"(?:#|//) ([\w./-]+\.\w+)(, continued)?\n")


@dataclass
class Block:
    place: str
    language: str
    text: str
    file: str | None
    """That which its first line names."""
    files: dict[str, str]
    """Those that the page has had the reader save, up to and with this block."""
    shown: list[str] = field(default_factory=list)
    """What the page shows of its output."""

    def commands(self):
        lines = (line.strip() for line in self.text.replace("\\\n", " ").splitlines())
        return [line for line in lines if line and not line.startswith("#")]


def name_of(page):
    return str(page.relative_to(ROOT))


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def blocks(page):
    found, files = [], {}
    for token in _tokens(page):
        if token.type != "fence":
            continue
        if token.info == "text" and found:
            found[-1].shown = token.content.splitlines()
            continue
        text, file = token.content, None
        if named := _FILE_NAME.match(text):
            text, file = text[named.end() :], named[1]
            if not (ROOT / file).exists():
                files = files | {file: (files[file] if named[2] else "") + text}
        found.append(Block(f"{name_of(page)}:{token.map[0] + 1}", token.info, text, file, files))
    return found


def headings(page, level=None):
    return [
        "".join(part.content for part in text.children)
        for token, text in pairwise(_tokens(page))
        if token.type == "heading_open" and level in (None, len(token.markup))
    ]


def anchors(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings(page)}


def links(page):
    """The file and the anchor of each link and image that stays within the tree."""
    for part in (part for token in _tokens(page) for part in token.children or ()):
        target = part.attrs.get("href") or part.attrs.get("src")
        if target and "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page.resolve(), anchor


def lanner_arguments(command):
    """None unless the command is Lanner's alone, with no work for the shell."""
    program, *arguments = shlex.split(command, comments=True)
    unquoted = re.sub(r"'[^']*'| #.*", "", command)
    is_plain = Path(program).name == "lanner" and not re.search(r"[$`|&;<>]", unquoted)
    return arguments if is_plain else None


def missing_lines(shown, whole):
    """Those from the first that `whole` lacks in that order. Spacing does not count."""
    rest = (line.split() for line in whole.splitlines())
    wanted = [line for line in shown if line.strip()]
    for position, line in enumerate(wanted):
        if line.split() not in rest:
            return wanted[position:]
    return []
