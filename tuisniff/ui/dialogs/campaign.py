"""The map of missions: the route through them all, their names by chapter, and the chosen one in full.

A mission is a challenge in a lab, and a win earns one to three stars: the lower its cost (such as steps
taken), the more. A `ListedMission` has the file's `path`, its `chapter`, and the `mission` itself, or None if
it is retired or has a `problem`. Its `picture` shows the lab as its best run left it. A brief describes a
mission, and a chapter's story is the question that it opens with and what it closes on.
"""

from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np
from textual import events
from textual.app import ComposeResult

from tuisniff.drawing.canvas import Canvas, Span, length, wrap
from tuisniff.drawing.colours import BAR, BLUE, BORDER, BRIGHT, DARK, DIM, GOLD, ORANGE, PANEL, TEAL, TEXT
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Viewport
from tuisniff.studies.missions.card import paint_picture, star_marks
from tuisniff.studies.missions.progress import ListedMission
from tuisniff.ui.dialogs.basic import Dialog
from tuisniff.ui.judging import DISPLAYS
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.pixels import Pixels

LIST_WIDTH = 32
WIDEST_TEXT = 84
WIDEST_PITCH = 4  # cells, from one mission to the next on the route
LOWEST_PICTURE = 6  # rows
ALONG = {"up": -1, "k": -1, "down": 1, "j": 1}
CHAPTERS = {"left": -1, "h": -1, "pageup": -1, "right": 1, "l": 1, "pagedown": 1}


class Choice(NamedTuple):
    """The map's answer: to play a mission, to replay its best run, or to see the story of all the wins."""

    listed: ListedMission
    wish: Literal["play", "replay", "story"] = "play"


class CampaignMap(Dialog[Choice]):
    """Lists every mission with its stars, beside the chosen one's brief or what the player built in it."""

    def __init__(self, catalogue: list[ListedMission], keymap: Keymap, after: str = "") -> None:
        """It opens on the first mission not yet won, looking on from the one named `after`."""
        self._catalogue = catalogue
        self._stars = {listed: listed.stars for listed in catalogue}
        self._pictures: dict[ListedMission, np.ndarray | None] = {}
        self._spell = keymap.spell  # it puts the user's own keys into a text
        earned = sum(self._stars.values())
        keys = "↑↓ mission · ←→ chapter · enter plays"
        if earned:
            keys += " · y replays · s your story"
        super().__init__(f"Missions · {earned} of {3 * len(catalogue)} stars", f"{keys} · esc")

        self._chapters = [list(members) for _, members in groupby(catalogue, lambda listed: listed.chapter)]
        self._lines: list[list[ListedMission] | ListedMission] = []  # a chapter stands for its heading
        for chapter in self._chapters:
            self._lines += [chapter, *chapter]
        start = next((index for index, listed in enumerate(catalogue) if listed.name == after), 0)
        onward = catalogue[start:] + catalogue[:start]
        self._next = next((listed for listed in onward if not self._stars[listed]), None)
        self.chosen = self._next or onward[0]
        self._viewport = Viewport()
        self._centred_on: ListedMission | None = None
        self._map = Pixels(self._paint, "poster")

    def contents(self) -> ComposeResult:
        yield self._map

    @property
    def _chapter(self) -> list[ListedMission]:
        """The missions of the chosen one's chapter."""
        return next(chapter for chapter in self._chapters if self.chosen in chapter)

    def _paint(self, canvas: Canvas) -> None:
        canvas.fill(BAR)
        self._paint_route(canvas.window(1, 0, canvas.width - 2, 1))
        self._paint_list(canvas.window(1, 2, LIST_WIDTH))
        self._paint_chosen(canvas.window(LIST_WIDTH + 3, 2, min(canvas.width - LIST_WIDTH - 4, WIDEST_TEXT)))

    def _paint_route(self, line: Canvas) -> None:
        """Paint a mark for each mission, with gaps between the chapters, if they all fit on the line."""
        count = len(self._catalogue)
        gaps = max(len(self._chapters) - 1, 1)
        pitch = min(max((line.width - gaps) // count, 1), WIDEST_PITCH)
        gap = (line.width - pitch * count) // gaps
        if gap < 1:
            return
        x = 0
        for chapter in self._chapters:
            for listed in chapter:
                colour = GOLD if self._stars[listed] else BORDER
                mark = ("◆", BLUE) if listed is self.chosen else ("●" if self._stars[listed] else "○", colour)
                trail = pitch - 1 + (gap if listed is chapter[-1] else 0)
                line.window(x, 0, pitch).make_button(listed)
                x = line.text(x, 0, [mark, ("" if listed is self._catalogue[-1] else "─" * trail, colour)])

    def _paint_list(self, canvas: Canvas) -> None:
        """Paint the chapters and missions that fit, around the chosen one."""
        if self._centred_on is not self.chosen:
            self._viewport.y = self._lines.index(self.chosen) - canvas.height // 2
            self._centred_on = self.chosen
        for index, row in ScrollingList(canvas, len(self._lines), self._viewport).rows():
            line = self._lines[index]
            if isinstance(line, list):
                self._paint_heading(row, line)
            else:
                self._paint_name(row, line)

    def _paint_heading(self, row: Canvas, chapter: list[ListedMission]) -> None:
        won = sum(bool(self._stars[listed]) for listed in chapter)
        tally = f"{won}/{len(chapter)}"
        colour = TEAL if won == len(chapter) else BRIGHT
        row.window(width=row.width - len(tally) - 1).text(0, 0, chapter[0].chapter, colour)
        row.text(row.width - len(tally), 0, tally, DIM)

    def _paint_name(self, row: Canvas, listed: ListedMission) -> None:
        """Paint a mission's title and stars as a button, with an arrow if it is the next to play."""
        stars = [("?", ORANGE)] if listed.problem else star_marks(self._stars[listed])
        colour = TEXT if self._stars[listed] or listed is self._next else DIM
        if listed is self.chosen:
            row.window(2).fill(BLUE)
            stars = [(words, DARK) for words, _ in stars]
            colour = DARK
        row.text(0, 0, "▸" if listed is self._next else " ", GOLD)
        row.window(2, 0, row.width - 6).text(0, 0, listed.title, colour)
        row.text(row.width - length(stars), 0, stars)
        row.make_button(listed)

    def _paint_chosen(self, canvas: Canvas) -> None:
        """Paint the chapter's story, the mission's title and brief, and what the player built in it.

        If there is no room for all that, the picture of a win takes the place of the brief.
        """
        listed = self.chosen
        is_chapter_won = all(self._stars[each] for each in self._chapter)
        story = listed.story.closing if is_chapter_won else listed.story.opening
        y = _write(canvas, 0, story, TEAL if is_chapter_won else DIM)
        y += bool(story)
        canvas.text(0, y, self._headline())
        y += 1
        if listed.problem:
            _write(canvas, y + 1, listed.problem, ORANGE)
            return

        brief = self._spell(listed.mission.brief) if listed.mission else ""
        is_won = bool(self._stars[listed])
        if is_won:
            best = f"  your best: {listed.best_price}" if listed.best_price else "  won in an earlier release"
            canvas.text(0, y, [*star_marks(self._stars[listed]), (best, GOLD)])
            y += 1
        if not is_won or y + len(wrap(brief, canvas.width)) + 2 * LOWEST_PICTURE < canvas.height:
            y = _write(canvas, y + 1, brief, TEXT)
        if is_won:
            self._paint_built(canvas.window(0, y + 1))

    def _headline(self) -> list[Span]:
        mission = self.chosen.mission
        if not mission:
            return [(self.chosen.title, BRIGHT)]
        task = DISPLAYS[mission.kind].TASK  # a few words, such as "write the rule"
        return [(mission.title, BRIGHT), (f" · {task or f'{mission.lab} lab'}", DIM)]

    def _paint_built(self, canvas: Canvas) -> None:
        """Paint the lab as the chosen mission's best run left it."""
        if self.chosen not in self._pictures:
            self._pictures[self.chosen] = self.chosen.picture
        picture = self._pictures[self.chosen]
        if picture is not None:
            height, width = picture.shape
            frame = canvas.window(
                width=2 * canvas.height * width // height, height=canvas.width * height // width // 2 + 1
            )
            frame.fill(PANEL)
            paint_picture(frame, picture)

    def on_key(self, event: events.Key) -> None:
        """Move the choice, or close with what the player wishes."""
        if event.key in ALONG:
            index = self._catalogue.index(self.chosen) + ALONG[event.key]
            self.chosen = self._catalogue[index % len(self._catalogue)]
        elif event.key in CHAPTERS:
            index = self._chapters.index(self._chapter) + CHAPTERS[event.key]
            self.chosen = self._chapters[index % len(self._chapters)][0]
        elif event.key == "home":
            self.chosen = self._catalogue[0]
        elif event.key == "end":
            self.chosen = self._catalogue[-1]
        elif event.key == "enter":
            self._play()
        elif event.key == "y" and self._stars[self.chosen]:
            self.dismiss(Choice(self.chosen, "replay"))
        elif event.key == "s" and any(self._stars.values()):
            self.dismiss(Choice(self.chosen, "story"))
        self._map.redraw()

    def _play(self) -> None:
        """Close with the chosen mission. Of a retired one, only the best run is left."""
        self.dismiss(Choice(self.chosen, "replay" if self.chosen.is_retired else "play"))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """Choose the mission under the mouse, or play it if it was chosen already."""
        x, y = event.screen_offset - self._map.region.offset
        if spot := self._map.canvas.spot_at(x, y, "click"):
            clicked = spot.act(0, 0)  # a button returns its mission
            if clicked is self.chosen:
                self._play()
            self.chosen = clicked
            if spot.y:  # in the list, which must stay under the mouse for a second click
                self._centred_on = clicked
            self._map.redraw()

    def on_mouse_scroll_down(self) -> None:
        self._scroll(2)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-2)

    def _scroll(self, rows: int) -> None:
        self._viewport.y += rows
        self._map.redraw()


def _write(canvas: Canvas, y: int, words: str, colour: int) -> int:
    """Write wrapped lines from the left edge, and return the row after them."""
    for line in wrap(words, canvas.width):
        canvas.text(0, y, line, colour)
        y += 1
    return y
