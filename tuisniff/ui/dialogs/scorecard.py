"""The scorecard's dialog: a table of rules by tasks, which fills in as results come.

Each row is an entrant: a learning rule, or a control, which shows what can be scored without a good rule. An
entrant is `chosen` if it is in use in the lab. A score, from 0 to 1, is the mean over several random seeds,
and `entrant.scores` holds them by task and then by seed. A mistake is an error in a rule's code. The card's
legend is a name and a description for each task and control.
"""

import textwrap
from statistics import stdev
from typing import NamedTuple

from textual import events

from tuisniff.drawing.canvas import Canvas, Span, length
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BAR, BLUE, BRIGHT, DIM, GOLD, ORANGE, PANEL, PINK, TEXT
from tuisniff.studies.scorecard.card import Entrant, ScoreTable
from tuisniff.studies.scorecard.running import fill
from tuisniff.ui.dialogs.basic import Poster

DETAILED_WIDTH = 11  # cells to a column, from which each score gets a bar and its spread
FEWEST_ROWS = 5
SCROLLS = {"up": -1, "down": 1, "pageup": -5, "pagedown": 5}
REDRAW_SECONDS = 0.2


class TableLayout(NamedTuple):
    """How the table fits its canvas."""

    name_width: int
    detailed: bool  # whether each score has a bar and its spread
    row_height: int
    rows_shown: int
    notes_top: int  # the y of the first line under the table


class Scorecard(Poster):
    """Scores the card's rules in the background, and shows each result as it comes."""

    def __init__(self, card: ScoreTable) -> None:
        super().__init__(f"Scorecard: {card.suite.kind.lab}", "esc closes", self._paint)
        self.card = card
        self._first_row = 0
        self._redraw_due = False

    def on_mount(self) -> None:
        """Start the scoring, which asks for a redraw as results come."""
        self.run_worker(fill(self.card, self._schedule_redraw))  # Textual cancels it when the dialog closes

    def _schedule_redraw(self) -> None:
        """Redraw after `REDRAW_SECONDS`, unless a redraw is already due."""
        if not self._redraw_due:
            self._redraw_due = True
            self.set_timer(REDRAW_SECONDS, self.picture.redraw)

    def on_key(self, event: events.Key) -> None:
        if event.key in SCROLLS:
            self._first_row += SCROLLS[event.key]
            self.picture.redraw()

    def _paint(self, whole: Canvas) -> None:
        """Paint the table, the notes under it, and the line of progress at the bottom."""
        self._redraw_due = False
        whole.fill(BAR)
        top_margin = 1 if whole.height > 20 else 0
        canvas = whole.window(1, top_margin, whole.width - 2)
        layout = self._fit_table(canvas)
        hidden = len(self.card.entrants) - layout.rows_shown
        self._first_row = min(max(self._first_row, 0), hidden)

        self._paint_table(canvas, layout)
        for y, note in enumerate(self._notes(canvas.width), layout.notes_top):
            canvas.window(height=canvas.height - 1).text(1, y, note)
        self._paint_progress(canvas.window(1, canvas.height - 1), hidden, layout.detailed)

    def _fit_table(self, canvas: Canvas) -> TableLayout:
        """Return the layout that fits the canvas: detailed if there is room, or else one line to a rule."""
        rules = len(self.card.entrants)
        tasks = len(self.card.tasks)
        longest_name = max(length(entrant.label) for entrant in self.card.entrants)
        name_width = min(longest_name + 2, max(canvas.width // 5, 15))
        column_width = (canvas.width - name_width) // (tasks + 1)  # the mean has a column too

        most_height = canvas.height - 2 - tasks  # mistakes push out the last notes, and never a rule
        easy_height = canvas.height - 4 - len(self.card.legend())  # with the whole legend, and gaps round it
        detailed = column_width >= DETAILED_WIDTH and easy_height >= 2 * rules
        row_height = min(easy_height // rules, 4) if detailed else 1
        rows_shown = min(rules, max(most_height // row_height, FEWEST_ROWS))
        height = rows_shown * row_height
        gap = 1 if height < most_height else 0
        return TableLayout(name_width, detailed, row_height, rows_shown, notes_top=1 + height + gap)

    def _paint_table(self, canvas: Canvas, layout: TableLayout) -> None:
        """Paint the headings, and a row of scores for each entrant that is scrolled into view."""
        tasks = self.card.tasks
        headings = (*tasks, "mean")
        columns = _columns(headings, layout.name_width, canvas.width, even=layout.detailed)
        for heading, (x, width) in zip(headings, columns, strict=True):
            canvas.text(x if layout.detailed else x + width - len(heading), 0, heading, BLUE)

        bests = self.card.bests()  # the best percentage by task, with that of the means under None
        y = 1 + layout.row_height // 3
        for entrant in self.card.entrants[self._first_row : self._first_row + layout.rows_shown]:
            row = canvas.window(0, y, height=min(layout.row_height, 2))
            row.fill(PANEL if entrant.chosen else BAR)
            row.window(0, 0, layout.name_width).text(0, 0, [_name(entrant)])
            for task, (x, width) in zip((*tasks, None), columns, strict=True):
                _paint_score(row.window(x, 0, width), entrant, task, bests[task], layout.detailed)
            y += layout.row_height

    def _notes(self, width: int) -> list[list[Span]]:
        """Return the lines under the table: the rules' mistakes, and then the legend."""
        mistakes = []
        for complaint in self.card.complaints():
            mistakes += textwrap.wrap(complaint, max(width, 1))
        notes: list[list[Span]] = [[(line, ORANGE)] for line in mistakes[: len(self.card.tasks)]]
        legend = self.card.legend()
        indent = max(len(name) for name, _ in legend) + 1
        notes += [[(name.ljust(indent), BLUE), (words, TEXT)] for name, words in legend]
        return notes

    def _paint_progress(self, line: Canvas, hidden: int, detailed: bool) -> None:
        """Paint how far the scoring has got or, once it is done, how to read the table.

        `hidden` is the number of rows that are scrolled out of view.
        """
        spread = " ± their standard deviation" if detailed else ""
        more = f" · ↑↓ {hidden} more" if hidden else ""
        if (done := self.card.progress) < 1:
            line.text(0, 0, [*meter(done, 20, BLUE), (f" scoring, {done:.0%} · ( ) control{more}", DIM)])
        else:
            method = f"in %, the mean of {self.card.seeds} seeds{spread} · {self.card.suite.method}"
            line.text(0, 0, [("*", GOLD), (f" best · ( ) control · {method}{more}", DIM)])


def _paint_score(
    cell: Canvas, entrant: Entrant, task: str | None, best_percent: int | None, detailed: bool
) -> None:
    """Paint a rule's score on a task, or its mean if `task` is None."""
    score = entrant.score(task) if task else entrant.mean
    is_best = score is not None and round(100 * score) == best_percent
    if score is None and task in entrant.mistakes:
        words = "! "
        ink = ORANGE
    elif score is None:
        words = "· "
        ink = DIM
    else:
        words = f"{score * 100:.0f}{'*' if is_best else ' '}"
        ink = GOLD if is_best else TEXT
    end = cell.text(0 if detailed else cell.width - len(words), 0, words, ink)
    if detailed and score is not None:
        if task and len(by_seed := entrant.scores[task].values()) > 1:
            cell.text(end + 1, 0, f"±{stdev(by_seed) * 100:.0f}", DIM)
        cell.text(0, 1, meter(score, cell.width - 2, GOLD if is_best else BLUE))


def _name(entrant: Entrant) -> Span:
    """Return an entrant's label and colour: marked if it is in use, and dim if it is a control."""
    if entrant.chosen:
        return f"▸{entrant.label}", PINK
    return f" {entrant.label}", DIM if entrant.is_control else BRIGHT


def _columns(headings: tuple[str, ...], start: int, end: int, even: bool) -> list[tuple[int, int]]:
    """Return each column's x and width. Unless they are `even`, a longer heading has a wider column."""
    needs = [0 if even else len(heading) for heading in headings]
    gap = max((end - start - sum(needs)) // len(needs), 1)
    columns = []
    x = start
    for need in needs:
        columns.append((x, need + gap))
        x += need + gap
    return columns
