"""Actions that open the drawing pad, draw on it, and give the drawing to the learner.

The drawing is a `Sketch`, whose `values` are (rows, columns), from -1 (white) to 1 (black). `app.tab` is the
lab in view, and its `source` supplies the learner's inputs. An action is declared with its keys and its label
on the help screen. Its `control` is what a mission must allow for it to be offered.
"""

from collections.abc import Callable

import numpy as np

from tuisniff.core.errors import printable
from tuisniff.core.files import shorten
from tuisniff.core.state import frozen
from tuisniff.labkit.commands import Command
from tuisniff.labkit.sketch import Sketch
from tuisniff.ui.actions.group import Group, Run
from tuisniff.ui.app import Tuisniff

group = Group("Experiment")
while_drawing = Group("While drawing", "draw")


@group.action("d", "Draw, by key or by dragging", control="show")
def draw(app: Tuisniff) -> None:
    """Open the drawing pad, or close it."""
    app.tab.toolbox.toggle("draw")


def _on_sketch(method: Callable[..., None], *arguments: object) -> Run:
    """Return an action's function that calls `method` on the drawing in view."""
    return lambda app: method(app.tab.sketch, *arguments)


def _toggle_pixel(sketch: Sketch) -> None:
    sketch.press(*sketch.cursor)


def _blank(values: np.ndarray) -> np.ndarray:
    return np.full_like(values, -1)


def _inverted(values: np.ndarray) -> np.ndarray:
    return 0 - values  # negating would make a 0 into -0


def _trace(app: Tuisniff) -> None:
    """Replace the drawing with the input that the lab is showing now."""
    app.tab.sketch.change(lambda _: app.tab.lab.source.pad)


# `add` takes a name, keys, a label and a function. A move or a shift is by columns, and then rows.
add = while_drawing.add
add("cursor_left", "left h", "Move; the arrows too", _on_sketch(Sketch.move, -1, 0), shown="hjkl")
add("cursor_right", "right l", "", _on_sketch(Sketch.move, 1, 0), shown="hjkl")
add("cursor_up", "up k", "", _on_sketch(Sketch.move, 0, -1), shown="hjkl")
add("cursor_down", "down j", "", _on_sketch(Sketch.move, 0, 1), shown="hjkl")
add("shift", "H shift+left", "Shift the drawing", _on_sketch(Sketch.shift, -1, 0), shown="HJKL")
add("shift_right", "L shift+right", "", _on_sketch(Sketch.shift, 1, 0), shown="HJKL")
add("shift_up", "K shift+up", "", _on_sketch(Sketch.shift, 0, -1), shown="HJKL")
add("shift_down", "J shift+down", "", _on_sketch(Sketch.shift, 0, 1), shown="HJKL")
add("toggle", "space", "Ink or erase a pixel", _on_sketch(_toggle_pixel))
add("pen", "p", "Pen down, or up", _on_sketch(Sketch.toggle_pen))
add("ink", "g", "Next ink: a grey, or a class", lambda app: app.tab.sketch.next_ink(app.tab.view.inks()))
add("brush", "b", "Next brush size", _on_sketch(Sketch.next_brush))
add("clear", "c", "Clear", _on_sketch(Sketch.change, _blank))
add("invert", "i", "Invert", _on_sketch(Sketch.change, _inverted))
add("flip", "f", "Flip left to right", _on_sketch(Sketch.change, np.fliplr))
add("flip_over", "F", "Flip top to bottom", _on_sketch(Sketch.change, np.flipud))
add("rotate", "r", "Rotate", _on_sketch(Sketch.rotate))
add("copy", "t", "Trace the present input", _trace, hint="trace")
add("pad_undo", "z", "Undo in the drawing", _on_sketch(Sketch.undo), hint="undo")
add("pad_redo", "Z", "Redo in the drawing", _on_sketch(Sketch.redo))


def _add_painting(app: Tuisniff) -> bool:
    """If each ink stands for a class, add the painted points and clear the pad. Return whether it does."""
    tab = app.tab
    picture = frozen(tab.sketch.values.copy())
    drawings = tab.lab.drawings_in(picture)
    if drawings is None:
        return False
    app.do(Command("paint", {"picture": picture}))
    tab.sketch.change(_blank)
    for name, drawing in drawings.items():
        tab.lab.source.save_drawing(drawing, name)
    return True


@while_drawing.action("enter", "Show it to the learner", control="show")
def show(app: Tuisniff) -> None:
    """Have the learner take one step on the drawing, and say what that step did."""
    if _add_painting(app):
        return
    app.do(Command("show", {"picture": frozen(app.tab.sketch.values.copy())}))
    app.say(app.tab.view.sentence(fast=False))


@while_drawing.action(
    "a",
    "Name it and add it to the set",
    hint="add",
    control="keep",
    applies=lambda tab: "keep" in tab.lab.verbs(),
)
async def keep(app: Tuisniff) -> None:
    """Ask for a name, add the drawing to the lab's patterns, and save it to a file if the lab has one."""
    from tuisniff.ui.dialogs import Prompt

    if _add_painting(app):
        return
    tab = app.tab
    picture = frozen(tab.sketch.values.copy())
    suggestion = tab.view.suggested_name(picture)
    prompt = Prompt("Name your drawing", tab.view_class.KEPT_DRAWING_HINT, suggestion, longest=60)
    if name := await app.ask(prompt):
        app.do(Command("keep", {"picture": picture, "name": printable(name)}))
        tab.toolbox.open = None
        if path := tab.lab.source.save_drawing(picture, name):
            app.say(f"Added, and kept in {shorten(path)}")
