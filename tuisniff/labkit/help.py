"""Reads a lab's `help.md`, which holds the help that the `?` key shows for the lab and its panes."""

from pathlib import Path
from typing import NamedTuple


class HelpTexts(NamedTuple):
    """The parts of a `help.md`."""

    guide: str  # a few paragraphs on the lab
    panes: dict[str, str]  # a paragraph for each pane, by its name


def read_help(module_file: str) -> HelpTexts:
    """Read the `help.md` beside a module: a title, the guide, and then a `##` section for each pane.

    A section's heading may name several panes, with commas between them.
    """
    text = Path(module_file).with_name("help.md").read_text(encoding="utf-8")
    introduction, *sections = text.split("\n## ")
    _title, _, guide = introduction.partition("\n")
    panes: dict[str, str] = {}
    for section in sections:
        heading, _, body = section.partition("\n")
        panes |= dict.fromkeys(heading.split(", "), _unwrapped(body))
    return HelpTexts(_unwrapped(guide), panes)


def _unwrapped(markdown: str) -> str:
    """Put each paragraph on one line, so that the screen can wrap it to its own width."""
    paragraphs = markdown.strip().split("\n\n")
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
