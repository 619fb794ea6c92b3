"""The map of missions: a row of stars for each chapter."""

from itertools import groupby
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult

from tuisniff.drawing.canvas import Canvas, Span
from tuisniff.drawing.colours import BAR, BLUE, BORDER, BRIGHT, DARK, DIM, GOLD, ORANGE, TEAL, TEXT
from tuisniff.studies.missions.progress import ListedMission
from tuisniff.ui.dialogs.basic import Dialog
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.pixels import Pixels

ACROSS = 8  # missions to a row
PITCH = 6  # columns to a mission
MARGIN = 24  # columns for a chapter's name
KINDS = {
    "play": "",
    "lesson": " · design a lesson",
    "rule": " · write the rule",
    "duel": " · play against it",
}
WAYS = {"left": (0, -1), "right": (0, 1), "up": (-1, 0), "down": (1, 0)}
WAYS |= dict(zip("hlkj", WAYS.values(), strict=False))


class Choice(NamedTuple):
    listed: ListedMission
    replay: bool = False


class CampaignMap(Dialog[Choice]):
    def __init__(self, catalogue: list[ListedMission], keymap: Keymap, after: str = "") -> None:
        """It opens on the first mission not yet won, looking on from the one named `after`."""
        self._catalogue = catalogue
        self._best = {listed.path: listed.best for listed in catalogue}
        self._spell = keymap.spell
        earned = sum(best.stars for best in self._best.values() if best)
        keys = "←↑↓→ choose · enter plays · y replays your best · esc"
        super().__init__(f"Missions · {earned} of {3 * len(catalogue)} stars", keys)
        chapters = [(name, list(members)) for name, members in groupby(catalogue, lambda one: one.chapter)]
        self._rows = [
            ("" if first else name, members[first : first + ACROSS])
            for name, members in chapters
            for first in range(0, len(members), ACROSS)
        ]
        start = next((index for index, listed in enumerate(catalogue) if listed.name == after), 0)
        onward = catalogue[start:] + catalogue[:start]
        self.chosen = next((listed for listed in onward if not self._best[listed.path]), onward[0])
        self._map = Pixels(self._paint, "map")

    def contents(self) -> ComposeResult:
        yield self._map

    @property
    def _place(self) -> tuple[int, int]:
        return next(
            (y, row.index(self.chosen)) for y, (_, row) in enumerate(self._rows) if self.chosen in row
        )

    def _paint(self, canvas: Canvas) -> None:
        canvas.fill(BAR)
        spacing = 2 if canvas.height >= 2 * len(self._rows) + 10 else 1
        shown = min(len(self._rows), max((canvas.height - 8) // spacing, 1))
        first = min(max(self._place[0] - shown // 2, 0), len(self._rows) - shown)
        for y, (chapter, row) in enumerate(self._rows[first : first + shown]):
            line = canvas.window(1, spacing - 1 + y * spacing, height=1)
            done = all(self._best[listed.path] for listed in row)
            line.window(width=MARGIN - 1).text(
                0, 0, chapter, BRIGHT if self.chosen in row else TEAL if done else TEXT
            )
            for x, listed in enumerate(row):
                path = "─" if x + 1 < len(row) else ""
                node = line.window(MARGIN + x * PITCH, 0, PITCH)
                node.text(0, 0, [*self._stars(listed), (path, GOLD if self._best[listed.path] else BORDER)])
                node.answers(listed)
        self._describe(canvas.window(1, shown * spacing + spacing - 1, canvas.width - 2))

    def _stars(self, listed: ListedMission) -> list[Span]:
        best = self._best[listed.path]
        won = "★" * (best.stars if best else 0)
        left = "☆" * (3 - (best.stars if best else 0))
        if listed is self.chosen:
            return [(f" {won}{left} " if listed.mission else "  ?  ", DARK, BLUE)]
        return [" ", (won, GOLD), (left, DIM), " "] if listed.mission else [("  ?  ", ORANGE)]

    def _describe(self, canvas: Canvas) -> None:
        canvas.text(0, 0, "─" * canvas.width, BORDER)
        mission = self.chosen.mission
        best = self._best[self.chosen.path]
        if not mission:
            canvas.paragraph(1, self.chosen.problem, ORANGE)
            return
        canvas.centre(1, [(mission.title, BRIGHT), (f" · {mission.lab} lab{KINDS[mission.kind]}", DIM)])
        end = canvas.window(0, 2, height=canvas.height - 3).paragraph(0, self._spell(mission.brief))
        score = f"best: {mission.price(best.cost, best.second)}" if best else "not yet won"
        canvas.centre(min(end + 3, canvas.height - 1), score, GOLD if best else DIM)

    def on_key(self, event: events.Key) -> None:
        y, x = self._place
        if event.key in WAYS:
            down, along = WAYS[event.key]
            row = self._rows[(y + down) % len(self._rows)][1]
            index = self._catalogue.index(row[min(x, len(row) - 1)]) + along
            self.chosen = self._catalogue[index % len(self._catalogue)]
        elif event.key in ("home", "end"):
            self.chosen = self._catalogue[0 if event.key == "home" else -1]
        elif event.key == "enter" or (event.key == "y" and self._best[self.chosen.path]):
            self.dismiss(Choice(self.chosen, event.key == "y"))
        self._map.redraw()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        x, y = event.screen_offset - self._map.region.offset
        if spot := self._map.canvas.spot_at(x, y, "click"):
            if (clicked := spot.act(0, 0)) is self.chosen:
                self.dismiss(Choice(clicked))
            self.chosen = clicked
            self._map.redraw()
