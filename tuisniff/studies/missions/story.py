"""What the bundled campaign says beyond its missions: each chapter's part in the story, and what was retired.

A mission is a puzzle, a campaign is the missions in one folder, and a chapter is a group of them.
"""

from functools import cache
from typing import NamedTuple

from tuisniff.core.files import bundled

# Missions that earlier releases had, by the name that their scores go under. Their stars still count.
RETIRED = {
    "keep-it-alive": "Keep it alive",
    "grand-tour": "The grand tour",
    "name-that-word": "Name that word",
}
RETIRED_CHAPTER = "Retired"


class ChapterStory(NamedTuple):
    """The question that a chapter opens with, and what has been done once it is won."""

    opening: str = ""
    closing: str = ""


@cache
def chapter_stories() -> dict[str, ChapterStory]:
    """Read `story.md`, which has a `##` section of two paragraphs for each chapter."""
    _, *sections = (bundled("missions") / "story.md").read_text(encoding="utf-8").split("\n## ")
    stories = {}
    for section in sections:
        chapter, opening, closing = section.strip().split("\n\n")
        stories[chapter] = ChapterStory(opening, closing)
    return stories
