"""A tour on the screen: the panes that it has not come to, its words, and what to press."""

import textwrap

from tuisniff.drawing.canvas import Canvas, Span, length
from tuisniff.drawing.colours import BAR, BLUE, BRIGHT, DIM, GOLD, TEXT
from tuisniff.drawing.layout import Pane
from tuisniff.studies.tours import Tour
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.tab import Tab


def veil(placed: list[tuple[Pane, Canvas]], tour: Tour) -> None:
    for pane, canvas in placed:
        if not (tour.shows(pane.name) or pane.is_tool):  # the user opened a tool, so it is never hidden
            canvas.fill(BAR)


def narrate(canvas: Canvas, tab: Tab, tour: Tour, keymap: Keymap) -> None:
    """On two rows."""
    lines = textwrap.wrap(keymap.spell(tour.words(tab.lab.measures()), tab), canvas.width - 1)
    for y, line in enumerate(lines, 2 - min(len(lines), 2)):
        canvas.text(0, y, line, BRIGHT)


def prompt(canvas: Canvas, tab: Tab, tour: Tour, keymap: Keymap) -> None:
    words: list[Span] = [(keymap["tour_on"].shown_key, GOLD), (" goes on", TEXT)]
    if tour.stop.guess:
        words = [("Guess:", GOLD)]
        for number, guess in enumerate(tour.stop.guess, 1):
            words += [(f"  {number} ", GOLD), (guess, TEXT)]
    elif tab.look.running:
        words = [("Watch…", TEXT)]
    elif tour.awaited:
        keys = {action.name: action.shown_key for action in keymap.everything(tab)}
        words = [("Press", TEXT)]
        for index, name in enumerate(tour.stop.press):
            words.append((f" {keys[name]}", GOLD if index == tour.pressed else DIM))
    leave: list[Span] = [(f"{tour.place + 1}/{len(tour.stops)}  ", DIM), ("esc", BLUE), (" leaves ", DIM)]
    if canvas.text(0, 0, words) + length(leave) < canvas.width:
        canvas.text(canvas.width - length(leave), 0, leave)
