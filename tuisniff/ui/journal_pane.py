"""The pane beside the board that lists a session's actions, while the user edits the past.

The board is the area that holds a lab's panes. The journal has a row for each action, and a cursor. Place 0
is the start, and place N is the Nth row.
"""

from functools import partial

from tuisniff.drawing.canvas import Canvas, Text, length
from tuisniff.drawing.colours import BLUE, DARK, DIM, GOLD, PANEL, TEAL, TEXT
from tuisniff.drawing.layout import Pane, frame
from tuisniff.drawing.lists import ScrollingList
from tuisniff.ui.tab import Tab

NAME = "Actions"
SHARE = 0.25  # of the board's width
NARROWEST = 27  # cells
WIDEST = 48


def paint(board: Canvas, tab: Tab) -> Canvas:
    """Paint the pane at the right of the board, if the journal is open. Return the rest of the board."""
    journal = tab.journal
    if not journal.is_open:
        return board
    journal.catch_up()
    width = min(max(round(board.width * SHARE), NARROWEST), WIDEST, board.width // 2)
    pane = Pane(NAME, partial(_paint_rows, tab), f"{journal.cursor:,} of {len(journal.rows):,}")
    frame(pane, board.window(board.width - width), focused=True)
    return board.window(width=board.width - width)


def _paint_rows(tab: Tab, canvas: Canvas) -> Text:
    """Paint each place after the step at which it ends, and return the legend."""
    journal = tab.journal
    viewport = tab.look.viewports[NAME]
    listed = ScrollingList(canvas, len(journal.moments), viewport, reveal=journal.cursor)
    step_width = len(f"{journal.moments[-1].step:,}")
    for place, line in listed.rows():
        words, count, colour = _describe(tab, place)
        is_chosen = place == journal.cursor
        line.fill(BLUE if is_chosen else PANEL)
        line.text(0, 0, f"{journal.moments[place].step:>{step_width},}", DARK if is_chosen else DIM)
        room = line.width - step_width - length(count) - 2
        line.window(step_width + 1, 0, room).text(0, 0, words, DARK if is_chosen else colour)
        line.text(line.width - length(count), 0, count, DARK if is_chosen else GOLD)
    listed.on_click(journal.choose)
    canvas.on("wheel", viewport.scroll)
    return "↑↓ choose · esc closes"


def _describe(tab: Tab, place: int) -> tuple[str, str, int]:
    """Return a place's words, its count, and the colour that its kind has on the timeline."""
    if not place:
        return "Start", "", DIM
    row = tab.journal.rows[place - 1]
    words = f"✎ {row.words}" if row.note else row.words
    return words, row.count, TEXT if row.steps or row.last_pick else TEAL
