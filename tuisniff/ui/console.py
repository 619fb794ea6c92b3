"""Under the board: a mistake in the user's file, with the lines around it, or else what the file printed."""

import textwrap
from functools import partial

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import BRIGHT, DIM, GOLD, ORANGE, TEXT
from tuisniff.drawing.layout import Pane, frame
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.tab import Tab

Line = tuple[str, int]


def paint(board: Canvas, tab: Tab, keymap: Keymap) -> Canvas:
    """Return what is left of the board."""
    script = tab.script
    mistake = tab.mistake
    width = board.width - 4
    doubt = _wrapped(script.doubt or "", width, GOLD) if script else []
    printed = [(line, TEXT) for line in script.printed][-max(board.height // 8, 3) :] if script else []
    edit = keymap["edit"].shown_key
    if mistake:
        lines = [*printed[-2:], *_account(mistake, width, 1 + board.height // 30)]
        place = f"{mistake.code.filename}, line {mistake.line}" if mistake.line else mistake.code.filename
        pane = Pane("Mistake", partial(_lines, lines, f"{edit} edits it · saving it goes on"), place)
    elif script and (lines := [*doubt, *printed]):
        pane = Pane("Output", partial(_lines, lines, ""), script.code.filename)
    else:
        return board
    height = board.height if tab.blind else min(len(lines) + 2, board.height // 2)
    frame(pane, board.window(0, board.height - height), tint=ORANGE if mistake else BRIGHT)
    return board.window(height=board.height - height)


def _account(mistake: Mistake, width: int, around: int) -> list[Line]:
    source = list(enumerate(mistake.code.text.expandtabs(4).split("\n"), 1)) if mistake.line else []
    lines = [
        (
            f"{'▸' if number == mistake.line else ' '}{number:>3}  {line}",
            BRIGHT if number == mistake.line else DIM,
        )
        for number, line in source[max(mistake.line - 1 - around, 0) : mistake.line + around]
    ]
    return lines + _wrapped(mistake.cause, width, ORANGE)


def _wrapped(text: str, width: int, colour: int) -> list[Line]:
    return [(line, colour) for line in textwrap.wrap(text, width, max_lines=3)]


def _lines(lines: list[Line], legend: str, canvas: Canvas) -> Text:
    for y, line in enumerate(lines[-canvas.height :]):
        canvas.text(1, y, [line])
    return legend
