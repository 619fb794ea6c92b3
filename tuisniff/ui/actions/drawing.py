"""Drawing for a learner."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tuisniff.core.errors import printable
from tuisniff.core.files import shorten
from tuisniff.core.state import frozen
from tuisniff.labkit.commands import Command
from tuisniff.labkit.sketch import Sketch
from tuisniff.ui.actions.group import Group, Run
from tuisniff.ui.actions.panes import ARROWS, toggle_tool
from tuisniff.ui.app import Tuisniff

group = Group("Experiment")
inside = Group("While drawing", "draw")

group.add("draw", "d", "Draw, by key or by dragging", partial(toggle_tool, "draw"), control="show")


def _on_sketch(method: Callable[..., None], *arguments: object) -> Run:
    return lambda app: method(app.tab.sketch, *arguments)


for (_arrow, _way), _letter in zip(ARROWS.items(), "hlkj", strict=True):
    _first = _arrow == "left"
    inside.add(
        f"cursor_{_arrow}",
        f"{_arrow} {_letter}",
        "Move; the arrows too" if _first else "",
        _on_sketch(Sketch.move, *_way),
        shown="hjkl",
    )
    inside.add(
        "shift" if _first else f"shift_{_arrow}",
        f"{_letter.upper()} shift+{_arrow}",
        "Shift the drawing" if _first else "",
        _on_sketch(Sketch.shift, *_way),
        shown="HJKL",
    )

inside.add("toggle", "space", "Ink or erase a pixel", _on_sketch(lambda sketch: sketch.press(*sketch.cursor)))
inside.add("pen", "p", "Pen down, or up", _on_sketch(Sketch.toggle_pen))
inside.add("ink", "g", "Next ink: black, greys, white", _on_sketch(Sketch.next_ink))
inside.add("brush", "b", "Next brush size", _on_sketch(Sketch.next_brush))
inside.add("clear", "c", "Clear", _on_sketch(Sketch.change, lambda values: np.full_like(values, -1)))
inside.add("invert", "i", "Invert", _on_sketch(Sketch.change, lambda values: 0 - values))
inside.add("flip", "f", "Flip left to right", _on_sketch(Sketch.change, np.fliplr))
inside.add("flip_over", "F", "Flip top to bottom", _on_sketch(Sketch.change, np.flipud))
inside.add("rotate", "r", "Rotate", _on_sketch(Sketch.rotate))
inside.add(
    "copy",
    "t",
    "Trace the present input",
    lambda app: app.tab.sketch.change(lambda _: app.tab.lab.source.pad),
    "trace",
)
inside.add("pad_undo", "z", "Undo in the drawing", _on_sketch(Sketch.undo), "undo")
inside.add("pad_redo", "Z", "Redo in the drawing", _on_sketch(Sketch.redo))


@inside("enter", "Show it to the learner", control="show")
def show(app: Tuisniff) -> None:
    app.do(Command("show", {"picture": frozen(app.tab.sketch.values.copy())}))
    app.say(app.tab.view.sentence(False))


@inside(
    "a",
    "Name it and add it to the set",
    "add",
    control="keep",
    applies=lambda tab: "keep" in tab.lab.verbs(),
)
async def keep(app: Tuisniff) -> None:
    from tuisniff.ui.dialogs import Prompt

    tab = app.tab
    picture = frozen(app.tab.sketch.values.copy())
    suggestion = f"drawing {tab.lab.source.stimulus_count + 1}"
    name = await app.ask(
        Prompt("Name your drawing", tab.view_class.KEPT_DRAWING_HINT, suggestion, longest=60)
    )
    if name:
        app.do(Command("keep", {"picture": picture, "name": printable(name)}))
        tab.tool = None
        if path := tab.lab.source.save_drawing(picture, name):
            app.say(f"Added, and kept in {shorten(path)}")
