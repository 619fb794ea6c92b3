"""The panes that take the sidebar's place: the drawing pad, the inspector and the tuning pane.

The pad lets the user draw an input for the learner. The drawing is `tab.sketch`, whose `values` are (rows,
columns), from -1 (white) to 1 (black). The inspector shows one neuron in detail, and the tuning pane changes
parameters. A tab is one open lab, and its view is the object that paints that lab. A pane's painter returns a
legend, which is the text for the pane's bottom border.
"""

from functools import partial
from math import ceil
from typing import Any

import numpy as np

from tuisniff.core.parameters import Parameter
from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BLUE, BORDER, DARK, DIM, GOLD, GREYS, PANEL, TEXT
from tuisniff.drawing.cursor import paint_cursor
from tuisniff.drawing.layout import Pane
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Picture
from tuisniff.labkit.charts import SIDES
from tuisniff.labkit.sketch import Sketch
from tuisniff.ui.action import Action
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.tab import Tab

PAD_ACTIONS = ("clear", "invert", "flip", "rotate", "pen", "shift", "brush", "copy")  # listed under the pad
KEY_WIDTH = 12  # of each of those, with its hint
INKS_WIDTH = 21
SWATCH_WIDTH = 3
CORNERED_BRUSH = 3  # the smallest whose corners are marked
CHEQUER_GREY = 0xE4E4E4  # every other white pixel of the pad, so that the grid shows


def open_pane(tab: Tab, board: Canvas, keymap: Keymap) -> Pane | None:
    """Return the pane of the tool that is open, if any is."""
    if tab.toolbox.open == "draw":
        height, width = tab.sketch.values.shape
        usual = tab.view_class(tab.lab, tab.look, board.width, board.height).sidebar_width
        needed = 2 * width + 2  # two cells to a pixel, and the border
        size = max(usual, min(needed, board.width * 3 // 5))
        return Pane("Drawing", partial(_paint_pad, tab, keymap), f"{width}x{height}", size=size, tool="draw")
    if tab.toolbox.open == "tune":
        return tuning_pane(tab)
    if tab.look.selected is not None:  # the index of the neuron that is being inspected
        view = tab.view_class(tab.lab, tab.look, board.width, board.height)
        return view.inspector(tab.look.selected)
    return None


def tuning_pane(tab: Tab) -> Pane:
    """Return the tuning pane. While two learners are compared, its title says which one: A or B."""
    side = SIDES[tab.side] if len(tab.session.sides.labs) > 1 else ""
    return Pane("Tuning", partial(_paint_tuning, tab), side, tool="tune")


def _paint_pad(tab: Tab, keymap: Keymap, canvas: Canvas) -> Text:
    """Paint the drawing, the inks and, if there is room, the keys. Return the pane's legend."""
    sketch = tab.sketch
    actions = [keymap[name] for name in PAD_ACTIONS]
    # Add this lab's own actions that take a drawing.
    actions += [
        action for action in keymap.own(tab.session.entry) if action.tool and keymap.offers(action, tab)
    ]
    across = max(canvas.width // KEY_WIDTH, 2)
    key_rows = ceil(len(actions) / across)
    height_above_keys = canvas.height - key_rows - 2  # less the inks and a gap
    shows_keys = len(sketch.values) <= height_above_keys  # a large grid needs the room more

    grid = canvas.window(height=height_above_keys if shows_keys else canvas.height - 1)
    _paint_grid(grid, tab)
    _paint_inks(canvas.window((canvas.width - INKS_WIDTH) // 2, grid.height, INKS_WIDTH, 1), tab, keymap)
    inks = tab.view.inks()
    ink = inks[sketch.ink].label if sketch.ink in inks else "no ink"
    pen = f"{ink} · brush {sketch.brush}" if sketch.brush > 1 else ink
    if shows_keys:
        _paint_keys(canvas.window(0, canvas.height - key_rows), actions, across)
        return pen
    row, column = sketch.cursor
    return f"{column + 1},{row + 1} · {pen} · ? keys"


def _paint_grid(canvas: Canvas, tab: Tab) -> None:
    """Paint the drawing and its cursor, and let the mouse draw on it."""
    sketch = tab.sketch
    picture = Picture(
        canvas, sketch.values.shape, tab.look.viewports["Drawing"], cells=True, reveal=sketch.cursor
    )
    # The view gives a colour for each value, and `sample` picks those at the pixels on the screen.
    colours = picture.sample(tab.view.pad_colours(sketch.values))
    height, width = sketch.values.shape
    chequer = np.add.outer(np.arange(height), np.arange(width)) % 2 == 1
    picture.paint(np.where(picture.sample(chequer) & (colours == GREYS[0]), CHEQUER_GREY, colours))
    _mark_brush(picture, sketch)

    def stroke(x: int, y: int) -> None:
        """Start or continue a stroke, at the drawing's pixel under the mouse's cell."""
        if tab.toolbox.open != "draw" or tab.sketch is not sketch:  # a key has acted in mid-stroke
            return
        if tab.toolbox.stroking:
            sketch.drag(*picture.under(x, y))
        else:
            sketch.press(*picture.under(x, y))
        tab.toolbox.stroking = True

    picture.canvas.on("drag", stroke)


def _mark_brush(picture: Picture, sketch: Sketch) -> None:
    """Put the cursor on the drawing and, if the brush is wide, a dot on each corner of what it would ink."""
    height, width = sketch.values.shape
    row, column = sketch.cursor
    if sketch.brush >= CORNERED_BRUSH:
        before = (sketch.brush - 1) // 2
        after = sketch.brush // 2
        for y in max(row - before, 0), min(row + after, height - 1):
            for x in max(column - before, 0), min(column + after, width - 1):
                picture.cursor(y, x, "·")
    picture.cursor(row, column, "●" if sketch.pen_down else "◆")


def _paint_inks(canvas: Canvas, tab: Tab, keymap: Keymap) -> None:
    """Paint a swatch to click for each ink, and mark the one in use."""
    sketch = tab.sketch

    def choose(ink: str, x: int, y: int) -> None:
        sketch.ink = ink

    canvas.text(0, 0, [(keymap["ink"].shown_key, BLUE), (" ink", DIM)])
    for index, (ink, (_, colour)) in enumerate(tab.view.inks().items()):
        swatch = canvas.window(len("g ink ") + SWATCH_WIDTH * index, 0, SWATCH_WIDTH)
        swatch.fill(colour)
        if ink == sketch.ink:
            paint_cursor(swatch, 1, 0)
        swatch.on("click", partial(choose, ink))


def _paint_keys(canvas: Canvas, actions: list[Action], across: int) -> None:
    """Paint each action's key and hint, with `across` of them to a row."""
    margin = 1 if across > 2 else 0
    for index, action in enumerate(actions):
        row, column = divmod(index, across)
        cell = canvas.window(margin + column * (canvas.width // across), row)
        cell.text(0, 0, [(action.shown_key, BLUE), (f" {action.hint}", DIM)])


def _paint_tuning(tab: Tab, canvas: Canvas) -> Text:
    """Paint the parameters, with a meter under each number if all fit. Return the chosen one's range."""
    toolbox = tab.toolbox
    parameters = toolbox.tunable
    settings = tab.lab.settings
    chosen = parameters.index(toolbox.tuned)  # `tuned` is the parameter on the highlighted row
    has_meters = 2 * len(parameters) <= canvas.height

    def choose(index: int, x: int, y: int) -> None:
        toolbox.tuning_row = index

    viewport = tab.look.viewports["Tuning"]
    listed = ScrollingList(canvas, len(parameters), viewport, pitch=2 if has_meters else 1, reveal=chosen)
    for index, rows in listed.rows():
        parameter = parameters[index]
        value = settings[parameter.name]
        line = rows.window(height=1)
        _paint_setting(line, parameter, value, is_chosen=index == chosen)
        line.on("click", partial(choose, index))
        if has_meters and not isinstance(value, bool | str):
            span = parameter.high - parameter.low
            share = (value - parameter.low) / (span or 1)
            rows.text(0, 1, meter(share, canvas.width, BLUE if index == chosen else BORDER))
    return parameters[chosen].allowed.removeprefix("a whole number from ").removeprefix("a number from ")


def _paint_setting(line: Canvas, parameter: Parameter, value: Any, is_chosen: bool) -> None:
    """Paint a parameter's name and value. A value that is not the default stands out."""
    if is_chosen:
        value_colour = DARK
    elif value == parameter.default:
        value_colour = DIM
    else:
        value_colour = GOLD
    shown = parameter.show(value)
    line.fill(BLUE if is_chosen else PANEL)
    line.window(width=line.width - len(shown) - 1).text(0, 0, parameter.name, DARK if is_chosen else TEXT)
    line.text(line.width - len(shown), 0, shown, value_colour)
