"""The map of missions: a row of stars for each chapter.

A mission is a challenge in a lab, and a win earns one to three stars: the lower its cost (such as steps
taken), the more. A `ListedMission` has the file's `path`, its `chapter`, and the `mission` itself, or None
and a `problem` if the file cannot be read. Its `best` is the best win so far, or None. A brief describes a
mission.
"""

from itertools import groupby
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult

from tuisniff.drawing.canvas import Canvas, Span
from tuisniff.drawing.colours import BAR, BLUE, BORDER, BRIGHT, DARK, DIM, GOLD, ORANGE, TEAL, TEXT
from tuisniff.studies.missions.progress import ListedMission
from tuisniff.ui.dialogs.basic import Dialog
from tuisniff.ui.judging import DISPLAYS
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.pixels import Pixels

MISSIONS_PER_ROW = 8
MISSION_WIDTH = 6
CHAPTER_WIDTH = 24
DESCRIPTION_HEIGHT = 8  # the least that is kept for the chosen mission, under the map
ALONG = {"left": -1, "h": -1, "right": 1, "l": 1}
DOWN = {"up": -1, "k": -1, "down": 1, "j": 1}


class ChosenMission(NamedTuple):
    """The map's answer: a mission, and whether to replay its best run instead of playing it."""

    listed: ListedMission
    replay: bool = False


class MapRow(NamedTuple):
    """One row of the map."""

    chapter: str  # empty in the later rows of a long chapter
    missions: list[ListedMission]


def _rows_of(catalogue: list[ListedMission]) -> list[MapRow]:
    """Split the missions into rows, by chapter, with at most `MISSIONS_PER_ROW` in each."""
    rows = []
    for chapter, members in groupby(catalogue, lambda listed: listed.chapter):
        missions = list(members)
        for first in range(0, len(missions), MISSIONS_PER_ROW):
            rows.append(MapRow(chapter if first == 0 else "", missions[first : first + MISSIONS_PER_ROW]))
    return rows


class CampaignMap(Dialog[ChosenMission]):
    """Shows every mission's stars, and the brief of the chosen one."""

    def __init__(self, catalogue: list[ListedMission], keymap: Keymap, after: str = "") -> None:
        """It opens on the first mission not yet won, looking on from the one named `after`."""
        self._catalogue = catalogue
        self._best = {listed.path: listed.best for listed in catalogue}
        self._spell = keymap.spell  # it puts the user's own keys into a text
        earned = sum(best.stars for best in self._best.values() if best)
        keys = "←↑↓→ choose · enter plays · y replays your best · esc"
        super().__init__(f"Missions · {earned} of {3 * len(catalogue)} stars", keys)
        self._rows = _rows_of(catalogue)
        start = next((index for index, listed in enumerate(catalogue) if listed.name == after), 0)
        onward = catalogue[start:] + catalogue[:start]
        self.chosen = next((listed for listed in onward if not self._is_won(listed)), onward[0])
        self._map = Pixels(self._paint, "map")

    def contents(self) -> ComposeResult:
        yield self._map

    def _is_won(self, listed: ListedMission) -> bool:
        return bool(self._best[listed.path])

    @property
    def _chosen_row(self) -> int:
        return next(index for index, row in enumerate(self._rows) if self.chosen in row.missions)

    def _paint(self, canvas: Canvas) -> None:
        """Paint the rows that fit, around the chosen one, and the description under them."""
        canvas.fill(BAR)
        room = canvas.height - DESCRIPTION_HEIGHT
        spacing = 2 if room >= 2 * len(self._rows) + 2 else 1
        shown = min(len(self._rows), max(room // spacing, 1))
        first = min(max(self._chosen_row - shown // 2, 0), len(self._rows) - shown)
        y = spacing - 1
        for row in self._rows[first : first + shown]:
            self._paint_row(canvas.window(1, y, height=1), row)
            y += spacing
        self._paint_description(canvas.window(1, y, canvas.width - 2))

    def _paint_row(self, line: Canvas, row: MapRow) -> None:
        """Paint a chapter's name, and then each mission's stars as a button."""
        if self.chosen in row.missions:
            colour = BRIGHT
        elif all(map(self._is_won, row.missions)):
            colour = TEAL
        else:
            colour = TEXT
        line.window(width=CHAPTER_WIDTH - 1).text(0, 0, row.chapter, colour)
        for index, listed in enumerate(row.missions):
            connector = "─" if index + 1 < len(row.missions) else ""
            button = line.window(CHAPTER_WIDTH + index * MISSION_WIDTH, 0, MISSION_WIDTH)
            button.text(0, 0, [*self._stars(listed), (connector, GOLD if self._is_won(listed) else BORDER)])
            button.make_button(listed)

    def _stars(self, listed: ListedMission) -> list[Span]:
        """Return a mission's three stars, or a question mark if its file cannot be read."""
        best = self._best[listed.path]
        earned = best.stars if best else 0
        full = "★" * earned
        hollow = "☆" * (3 - earned)
        if listed is self.chosen:
            return [(f" {full}{hollow} " if listed.mission else "  ?  ", DARK, BLUE)]
        if not listed.mission:
            return [("  ?  ", ORANGE)]
        return [" ", (full, GOLD), (hollow, DIM), " "]

    def _paint_description(self, canvas: Canvas) -> None:
        """Paint the chosen mission's title, brief and best cost, or what is wrong with its file."""
        canvas.text(0, 0, "─" * canvas.width, BORDER)
        mission = self.chosen.mission
        if not mission:
            canvas.paragraph(1, self.chosen.problem, ORANGE)
            return
        about = f" · {mission.lab} lab"
        if task := DISPLAYS[mission.kind].TASK:  # a few words, such as "write the rule"
            about += f" · {task}"
        canvas.centre(1, [(mission.title, BRIGHT), (about, DIM)])
        end = canvas.window(0, 2, height=canvas.height - 3).paragraph(0, self._spell(mission.brief))
        best = self._best[self.chosen.path]
        # `price` puts the cost, and any second cost, into words such as "16 steps, 4 neurons".
        score = f"best: {mission.price(best.cost, best.second)}" if best else "not yet won"
        canvas.centre(min(end + 3, canvas.height - 1), score, GOLD if best else DIM)

    def on_key(self, event: events.Key) -> None:
        """Move the choice, or close with the chosen mission: Enter plays it, and `y` replays a win."""
        if event.key in ALONG:
            index = self._catalogue.index(self.chosen) + ALONG[event.key]
            self.chosen = self._catalogue[index % len(self._catalogue)]
        elif event.key in DOWN:
            self._change_row(DOWN[event.key])
        elif event.key == "home":
            self.chosen = self._catalogue[0]
        elif event.key == "end":
            self.chosen = self._catalogue[-1]
        elif event.key == "enter":
            self.dismiss(ChosenMission(self.chosen))
        elif event.key == "y" and self._is_won(self.chosen):
            self.dismiss(ChosenMission(self.chosen, replay=True))
        self._map.redraw()

    def _change_row(self, by: int) -> None:
        """Choose the mission in the same column of another row, or the last of a shorter row."""
        column = self._rows[self._chosen_row].missions.index(self.chosen)
        missions = self._rows[(self._chosen_row + by) % len(self._rows)].missions
        self.chosen = missions[min(column, len(missions) - 1)]

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """Choose the mission under the mouse, or play it if it was chosen already."""
        x, y = event.screen_offset - self._map.region.offset
        if spot := self._map.canvas.spot_at(x, y, "click"):
            clicked = spot.act(0, 0)  # a button returns its mission
            if clicked is self.chosen:
                self.dismiss(ChosenMission(clicked))
            self.chosen = clicked
            self._map.redraw()
