"""The campaign's ending, made of the player's own runs: each plays again, and then comes their card.

A mission is a challenge in a lab, and a chapter is a group of missions. A `Win` has a mission's stars, and a
picture of the lab as its best run left it. Its film is that picture at several steps of the run. The card has
all the wins on one page.
"""

import asyncio

import numpy as np
from textual import events
from textual.app import ComposeResult

from tuisniff.drawing.canvas import Canvas, wrap
from tuisniff.drawing.colours import BAR, BLUE, BORDER, BRIGHT, DIM, GOLD, TEAL, TEXT
from tuisniff.studies.missions.card import Card, Win, film_of, paint_picture, star_marks
from tuisniff.ui.dialogs.basic import Dialog, plain
from tuisniff.ui.pixels import Pixels

FRAME_SECONDS = 0.07
HOLD_SECONDS = 1.2  # on the last frame of a film
TEXT_WIDTH = 32  # cells, on a small screen
RUNS = {"down": 1, "j": 1, "up": -1, "k": -1}
CHAPTERS = {"right": 1, "l": 1, "enter": 1, "space": 1, "left": -1, "h": -1}


class Story(Dialog[str]):
    """Plays the wins by itself, and keys skip among them. It answers "export" if the card is to be a file."""

    def __init__(self, card: Card) -> None:
        super().__init__("Your story", "")
        self._card = card
        self._place = 0  # the index of the win in view, or one more than the last for the card
        self._step = 0
        self._frame: np.ndarray | None = None
        self._picture = Pixels(self._paint, "poster")

    def contents(self) -> ComposeResult:
        yield self._picture

    def on_mount(self) -> None:
        self._play_from(0)

    @property
    def _is_at_card(self) -> bool:
        return self._place == len(self._card.wins)

    @property
    def _chapter(self) -> list[Win]:
        """The wins of the chapter in view. The card has none."""
        if self._is_at_card:
            return []
        name = self._card.wins[self._place].listed.chapter
        return [win for win in self._card.wins if win.listed.chapter == name]

    def _play_from(self, place: int) -> None:
        self._turn_to(min(max(place, 0), len(self._card.wins)))
        self.run_worker(self._play(), exclusive=True)  # which cancels the one that was playing

    def _turn_to(self, place: int) -> None:
        self._place = place
        self._show(0, None)
        keys = (
            "e exports this card · ← back"
            if self._is_at_card
            else "↑↓ run · ←→ chapter · End skips to your card"
        )
        self.box.border_subtitle = plain(f"{keys} · esc closes")

    def _show(self, step: int, frame: np.ndarray | None) -> None:
        self._step = step
        self._frame = frame
        self._picture.redraw()

    async def _play(self) -> None:
        """Play each film in turn, from the one in view. Each frame is computed in a thread, so keys go on."""
        while not self._is_at_card:
            film = film_of(self._card.wins[self._place])
            while shot := await asyncio.to_thread(next, film, None):
                self._show(*shot)
                await asyncio.sleep(FRAME_SECONDS)
            await asyncio.sleep(HOLD_SECONDS)
            self._turn_to(self._place + 1)

    def on_key(self, event: events.Key) -> None:
        if event.key == "e":
            self.dismiss("export")
        elif event.key == "end":
            self._play_from(len(self._card.wins))
        elif event.key in RUNS:
            self._play_from(self._place + RUNS[event.key])
        elif event.key in CHAPTERS:
            starts = [*self._card.chapter_starts, len(self._card.wins)]
            present = sum(start <= self._place for start in starts) - 1
            self._play_from(starts[min(max(present + CHAPTERS[event.key], 0), len(starts) - 1)])

    def _paint(self, canvas: Canvas) -> None:
        """Paint the card, or else the chapter's words beside the film."""
        if self._is_at_card:
            self._card.paint(canvas)
            return
        canvas.fill(BAR)
        width = max(TEXT_WIDTH, canvas.width // 3)
        self._paint_chapter(canvas.window(1, canvas.height // 10, width))
        film = canvas.window(width + 3, 1, canvas.width - width - 4, canvas.height - 3)
        paint_picture(film, self._frame)
        if self._step:
            canvas.window(width + 3).centre(canvas.height - 2, f"step {self._step:,}", DIM)

    def _paint_chapter(self, canvas: Canvas) -> None:
        """Paint where the chapter lies in the story, its closing words if it is all won, and its wins."""
        chosen = self._card.wins[self._place]
        listed = chosen.listed
        marks = [
            ("● ", BLUE) if start <= self._place else ("○ ", BORDER) for start in self._card.chapter_starts
        ]
        canvas.text(0, 0, marks)
        canvas.text(0, 2, listed.chapter, BRIGHT)
        is_won = listed.chapter not in self._card.unfinished
        y = 3
        for line in wrap(listed.story.closing if is_won else listed.story.opening, canvas.width):
            canvas.text(0, y, line, TEAL if is_won else DIM)
            y += 1
        room = canvas.height - y - 3
        place = [win.listed for win in self._chapter].index(listed)
        for win in self._chapter[max(place + 1 - room, 0) :][:room]:
            y += 1
            title = (f" {win.listed.title}", TEXT if win is chosen else DIM)
            canvas.text(0, y, [("▸ " if win is chosen else "  ", BLUE), *star_marks(win.stars), title])
        canvas.text(2, y + 2, _progress_of(chosen), GOLD)


def _progress_of(win: Win) -> str:
    """Return the best run's costs, after the cost of the first win if that was higher."""
    best = win.listed.comparable_best
    if not best:
        return ""
    first = next(iter(win.listed.runs), best)
    return f"{first.cost:,g} → {win.listed.best_price}" if first.cost > best.cost else win.listed.best_price
