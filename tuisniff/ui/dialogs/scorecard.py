"""The scorecard, which fills in as results come."""

import textwrap
from statistics import stdev

from textual import events

from tuisniff.drawing.canvas import Canvas, Span, length
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BAR, BLUE, BRIGHT, DIM, GOLD, ORANGE, PANEL, PINK, TEXT
from tuisniff.studies.scorecard.card import Card, Entrant
from tuisniff.studies.scorecard.running import fill
from tuisniff.ui.dialogs.basic import Poster

ROOMY = 11  # cells to a column, from which each score gets a bar and its spread
FEWEST_ROWS = 5
SCROLLS = {"up": -1, "down": 1, "pageup": -5, "pagedown": 5}
REDRAW = 0.2  # seconds


class Scorecard(Poster):
    def __init__(self, card: Card) -> None:
        super().__init__(f"Scorecard: {card.suite.kind.lab}", "esc closes", self._paint)
        self.card = card
        self._top = 0
        self._stale = False

    def on_mount(self) -> None:
        self.run_worker(fill(self.card, self._changed))  # Textual cancels it when the dialog closes

    def _changed(self) -> None:
        if not self._stale:
            self._stale = True
            self.set_timer(REDRAW, self.picture.redraw)

    def on_key(self, event: events.Key) -> None:
        if event.key in SCROLLS:
            self._top += SCROLLS[event.key]
            self.picture.redraw()

    def _paint(self, whole: Canvas) -> None:
        self._stale = False
        whole.fill(BAR)
        canvas = whole.window(1, max(min(whole.height - 20, 1), 0), whole.width - 2)
        entrants = self.card.entrants
        complaints = [
            line for each in self.card.complaints() for line in textwrap.wrap(each, canvas.width or 1)
        ]
        tasks = self.card.tasks
        headings = (*tasks, "mean")
        legend = self.card.legend()
        indent = max(len(name) for name, _ in legend) + 1
        notes = [[(line, ORANGE)] for line in complaints[: len(tasks)]]
        notes += [[(name.ljust(indent), BLUE), (words, TEXT)] for name, words in legend]
        names = min(max(length(entrant.label) for entrant in entrants) + 2, max(canvas.width // 5, 15))
        spare = canvas.height - 2 - len(tasks)  # mistakes push out the last notes, and never a rule
        ample = canvas.height - 4 - len(legend)  # what is left beside the whole legend, and gaps round it
        tall = (canvas.width - names) // len(headings) >= ROOMY and ample >= 2 * len(entrants)
        pitch = min(ample // len(entrants), 4) if tall else 1
        shown = min(len(entrants), max(spare // pitch, FEWEST_ROWS))
        self._top = min(max(self._top, 0), len(entrants) - shown)

        columns = _columns(headings, names, canvas.width, tall)
        bests = self.card.bests()
        for heading, (x, width) in zip(headings, columns, strict=True):
            canvas.text(x if tall else x + width - len(heading), 0, heading, BLUE)
        for row, entrant in enumerate(entrants[self._top : self._top + shown]):
            band = canvas.window(0, 1 + pitch // 3 + row * pitch, height=min(pitch, 2))
            band.fill(PANEL if entrant.chosen else BAR)
            band.window(0, 0, names).text(0, 0, [_name(entrant)])
            for task, (x, width) in zip((*tasks, None), columns, strict=True):
                self._paint_score(band.window(x, 0, width), entrant, task, bests[task], tall)
        gap = int(shown * pitch < spare)
        for y, note in enumerate(notes, 1 + shown * pitch + gap):
            canvas.window(height=canvas.height - 1).text(1, y, note)
        self._paint_progress(canvas.window(1, canvas.height - 1), len(entrants) - shown, tall)

    def _paint_score(
        self, cell: Canvas, entrant: Entrant, task: str | None, top: int | None, tall: bool
    ) -> None:
        score = entrant.score(task) if task else entrant.mean
        best = score is not None and round(100 * score) == top
        if score is None:
            words, ink = ("! ", ORANGE) if task in entrant.mistakes else ("· ", DIM)
        else:
            words = f"{score * 100:.0f}{'*' if best else ' '}"
            ink = GOLD if best else TEXT
        end = cell.text(0 if tall else cell.width - len(words), 0, words, ink)
        if tall and score is not None:
            if task and len(values := entrant.scores[task].values()) > 1:
                cell.text(end + 1, 0, f"±{stdev(values) * 100:.0f}", DIM)
            cell.text(0, 1, meter(score, cell.width - 2, GOLD if best else BLUE))

    def _paint_progress(self, line: Canvas, hidden: int, tall: bool) -> None:
        spread = " ± their standard deviation" if tall else ""
        more = f" · ↑↓ {hidden} more" if hidden else ""
        if (done := self.card.progress) < 1:
            line.text(0, 0, [*meter(done, 20, BLUE), (f" scoring, {done:.0%} · ( ) control{more}", DIM)])
        else:
            method = f"in %, the mean of {self.card.seeds} seeds{spread} · {self.card.suite.method}"
            line.text(0, 0, [("*", GOLD), (f" best · ( ) control · {method}{more}", DIM)])


def _name(entrant: Entrant) -> Span:
    if entrant.chosen:
        return f"▸{entrant.label}", PINK
    return f" {entrant.label}", DIM if entrant.is_control else BRIGHT


def _columns(headings: tuple[str, ...], start: int, end: int, even: bool) -> list[tuple[int, int]]:
    """Where each heading's column begins, and its width. If they are not even, each has what it needs."""
    needs = [0 if even else len(heading) for heading in headings]
    gap = max((end - start - sum(needs)) // len(needs), 1)
    return [(start + sum(needs[:index]) + gap * index, need + gap) for index, need in enumerate(needs)]
