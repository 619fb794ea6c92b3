"""Paints a tour: it hides the panes not yet reached, and shows the stop's words and what to press.

A tour is a guided introduction to a lab, made of stops. Each stop says something and may reveal panes. It
then waits for a choice among its `guess` options, for the actions in its `press` list, or for Enter.
"""

import textwrap
from itertools import groupby

from tuisniff.drawing.canvas import Canvas, Span, length
from tuisniff.drawing.colours import BAR, BLUE, BRIGHT, DARK, DIM, GOLD, TEXT, TRACK
from tuisniff.drawing.layout import Pane
from tuisniff.studies.tours import Tour
from tuisniff.ui.action import KEY_SYMBOLS
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.tab import Tab


def hide_unreached_panes(placed: list[tuple[Pane, Canvas]], tour: Tour) -> None:
    """Blank each pane that no stop has revealed yet. `placed` pairs each pane with its canvas."""
    for pane, canvas in placed:
        if not (tour.shows(pane.name) or pane.is_tool):  # the user opened a tool, so it is never hidden
            canvas.fill(BAR)


def paint_narration(canvas: Canvas, tab: Tab, tour: Tour, keymap: Keymap) -> None:
    """Paint what the stop says on two rows, or on the lower if it needs only one."""
    # The stop's text is filled in with the lab's present measures and the user's own keys.
    lines = textwrap.wrap(
        keymap.spell(tour.words(tab.lab.shown_measures(tab.pace.running)), tab), canvas.width - 1
    )
    top = 1 if len(lines) == 1 else 0
    for y, line in enumerate(lines, top):
        canvas.text(0, y, line, BRIGHT)


def paint_prompt(canvas: Canvas, tab: Tab, tour: Tour, keymap: Keymap) -> None:
    """Paint what to press next and, if it fits, the stop's number and how to leave."""
    end = canvas.text(0, 0, _prompt(tab, tour, keymap))
    leave: list[Span] = [(f"{tour.place + 1}/{len(tour.stops)}  ", DIM), ("esc", BLUE), (" leaves ", DIM)]
    if end + length(leave) < canvas.width:
        canvas.text(canvas.width - length(leave), 0, leave)


def _prompt(tab: Tab, tour: Tour, keymap: Keymap) -> list[Span]:
    """Return the guesses to choose from, "Watch…", or the keys to press with the next one in gold."""
    words: list[Span]
    if tour.stop.guess:
        words = [("Guess:", GOLD)]
        for number, guess in enumerate(tour.stop.guess, 1):
            words += [(f"  {number} ", GOLD), (guess, TEXT)]
    elif tab.pace.running:
        words = [("Watch…", TEXT)]
    elif tour.awaited:  # the name of the next action to press, if any is left
        keys = {action.name: action.keys[0] for action in keymap.everything(tab)}
        words = _presses([keys[name] for name in tour.stop.press[tour.pressed :]])
    else:
        words = [(keymap["tour_on"].shown_key, GOLD), (" goes on", TEXT)]
    return words


def _presses(keys: list[str]) -> list[Span]:
    """Ask for keys in turn, counting repeats. Each is drawn as a cap, so that "." is not punctuation."""
    words: list[Span] = []
    for key, repeats in groupby(keys):
        cap = f" {KEY_SYMBOLS.get(key, key)} "
        words += [(" then ", DIM), (cap, TEXT, TRACK)] if words else [("Press ", TEXT), (cap, DARK, GOLD)]
        count = len(list(repeats))
        if count > 1:
            words.append((f" {count} times", TEXT))
    return words
