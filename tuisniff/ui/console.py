"""The pane under the board: a mistake in the user's file with the lines around it, or what it printed.

The board is the area that holds a lab's panes. The user's file is `tab.script`, a learning rule or model in
Python. A `Mistake` is an error in it, with the file (`code`), the `line` and the `cause`.
"""

import textwrap
from functools import partial

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import BRIGHT, DIM, GOLD, ORANGE, TEXT
from tuisniff.drawing.layout import Pane, frame
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.tab import Tab

Line = tuple[str, int]  # text and its colour


def paint(board: Canvas, tab: Tab, keymap: Keymap) -> Canvas:
    """Paint the pane at the bottom of the board, if it has anything to show. Return the rest of the board."""
    script = tab.script
    mistake = tab.editing.mistake
    width = board.width - 4
    printed = [(line, TEXT) for line in script.printed] if script else []
    if mistake:
        lines = printed[-2:] + _source_lines(mistake, around=1 + board.height // 30)
        lines += _wrapped(mistake.cause, width, ORANGE)
        place = f"{mistake.code.filename}, line {mistake.line}" if mistake.line else mistake.code.filename
        legend = f"{keymap['edit'].shown_key} edits it · saving it goes on"
        pane = Pane("Mistake", partial(_paint_lines, lines, legend), place)
    elif script and (script.doubt or printed):  # `doubt` warns that its runs may not be repeatable
        most_printed = max(board.height // 8, 3)
        lines = _wrapped(script.doubt or "", width, GOLD) + printed[-most_printed:]
        pane = Pane("Output", partial(_paint_lines, lines, ""), script.code.filename)
    else:
        return board
    # If the mistake keeps the lab from being painted, this pane takes the whole board.
    height = board.height if tab.editing.painting_fails else min(len(lines) + 2, board.height // 2)
    frame(pane, board.window(0, board.height - height), tint=ORANGE if mistake else BRIGHT)
    return board.window(height=board.height - height)


def _source_lines(mistake: Mistake, around: int) -> list[Line]:
    """Return the mistake's line of code with `around` lines on each side, or nothing if it has no line."""
    if not mistake.line:
        return []
    lines = []
    for number, text in enumerate(mistake.code.text.expandtabs(4).split("\n"), 1):
        if number == mistake.line:
            lines.append((f"▸{number:>3}  {text}", BRIGHT))
        elif abs(number - mistake.line) <= around:
            lines.append((f" {number:>3}  {text}", DIM))
    return lines


def _wrapped(text: str, width: int, colour: int) -> list[Line]:
    return [(line, colour) for line in textwrap.wrap(text, width, max_lines=3)]


def _paint_lines(lines: list[Line], legend: str, canvas: Canvas) -> Text:
    """Paint the last lines that fit, and return the legend for the pane's border."""
    for y, line in enumerate(lines[-canvas.height :]):
        canvas.text(1, y, [line])
    return legend
