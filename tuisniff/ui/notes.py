"""Paints the present moment's note, and a mark for every note on the timeline.

A note is a remark that a user attaches to a moment, which is a point in a session's history. A note with an
`answer` is a question, and `tab.asking` is true until that answer is revealed. The player is the loop that
moves the session along its timeline.
"""

from functools import partial

from tuisniff.drawing.canvas import Canvas, wrap
from tuisniff.drawing.colours import BAR, BLUE, BRIGHT, DIM, GOLD, PINK, TEAL
from tuisniff.sessions.timeline import Moment
from tuisniff.ui.player import Player
from tuisniff.ui.tab import Tab

PENCIL = "✎"


def paint_note(above: Canvas, tab: Tab) -> None:
    """Paint the note, or its answer once that is revealed, on as many of the last rows as it needs."""
    note = tab.note
    if note is None or not above.height:
        return
    if not note.answer:
        text = note.text
        colour = BRIGHT
    elif tab.asking:
        text = note.text
        colour = GOLD
    else:
        text = note.answer
        colour = TEAL
    lines = wrap(text, above.width - 4, above.height)
    covered = above.window(0, above.height - len(lines))
    covered.fill(BAR)
    covered.text(1, 0, PENCIL, PINK)
    for y, line in enumerate(lines):
        covered.text(3, y, line, colour)


def invite_guess(hints: Canvas, tab: Tab) -> None:
    """Paint, in place of the key hints, how to see the answer to a note's question."""
    hints.text(0, 0, [("Make a guess. ", DIM), ("Any key", BLUE), (" shows the answer", DIM)])
    hints.on("click", lambda x, y: tab.reveal_answer())


def mark_timeline(timeline: Canvas, player: Player) -> None:
    """Paint a pencil to click at each note's step, in gold if that is at the present position."""
    session = player.session
    cells_per_step = (timeline.width - 1) / max(session.timeline.end.step, 1)
    now_x = round(session.now.step * cells_per_step)
    for moment in session.notes:
        x = round(moment.step * cells_per_step)
        mark = timeline.window(x, 0, 1)
        mark.text(0, 0, PENCIL, GOLD if x == now_x else PINK)
        mark.on("drag", partial(_drag, player, moment, cells_per_step))


def _drag(player: Player, moment: Moment, cells_per_step: float, x: int, y: int) -> None:
    """Go to the note on a click, or to the step under the mouse once that is `x` cells from the note."""
    if x:
        player.seek(moment.step + round(x / cells_per_step))
    else:
        player.pause_at_note(moment)
