"""The panes that take the sidebar's place: the drawing pad, the inspector and the tuning pane."""

from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BLUE, BORDER, DARK, DIM, GOLD, GREYS, PANEL, PINK, TEXT, shade
from tuisniff.drawing.layout import Pane
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Picture
from tuisniff.labkit.board import SIDES
from tuisniff.labkit.sketch import INKS
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.tab import Tab

PAD_KEYS = "clear invert flip rotate pen shift brush copy".split()  # noqa: SIM905


def pane(tab: Tab, board: Canvas, keymap: Keymap) -> Pane | None:
    if tab.tool == "draw":
        height, width = tab.sketch.values.shape
        usual = tab.view_class(tab.lab, tab.look, board.width, board.height).sidebar_width
        size = max(usual, min(2 * width + 2, board.width * 3 // 5))
        return Pane("Drawing", partial(_pad, tab, keymap), f"{width}x{height}", size=size, tool="draw")
    if tab.tool == "tune":
        side = SIDES[tab.side] if len(tab.session.sides.labs) > 1 else ""
        return Pane("Tuning", partial(_tuning, tab), side, tool="tune")
    if tab.look.selected is not None:
        view = tab.view_class(tab.lab, tab.look, board.width, board.height)
        return view.inspector(tab.look.selected)
    return None


def _pad(tab: Tab, keymap: Keymap, canvas: Canvas) -> Text:
    sketch = tab.sketch
    keys = [(keymap[name].shown_key, keymap[name].hint) for name in PAD_KEYS]
    keys += [(action.shown_key, action.hint) for action in keymap.own(tab.session.entry) if action.tool]
    across = 2 if canvas.width < 36 else canvas.width // 12
    rows = -(-len(keys) // across)
    if len(sketch.values) > canvas.height - rows - 2:
        rows = 0  # a large grid needs the room more; the keys are under ?

    grid = canvas.window(height=canvas.height - 1 - rows - bool(rows))
    picture = Picture(
        grid, sketch.values.shape, tab.look.viewports["Drawing"], cells=True, reveal=sketch.cursor
    )
    colours = picture.sample(tab.view.pad_colours(sketch.values))
    chequer = np.add.outer(*map(np.arange, sketch.values.shape)) % 2 == 1
    picture.paint(np.where(picture.sample(chequer) & (colours == GREYS[0]), 0xE4E4E4, colours))
    picture.mark(*sketch.cursor, "●" if sketch.pen_down else "◆", PINK)

    def stroke(x: int, y: int) -> None:
        if tab.tool == "draw" and tab.sketch is sketch:
            (sketch.drag if tab.stroking else sketch.press)(*picture.under(x, y))
            tab.stroking = True

    picture.canvas.on("drag", stroke)

    palette = canvas.window((canvas.width - 21) // 2, grid.height, 21, 1)
    palette.text(0, 0, [(keymap["ink"].shown_key, BLUE), (" ink", DIM)])
    for index, (name, value) in enumerate(INKS.items()):
        swatch = palette.window(6 + 3 * index, 0, 3)
        swatch.text(0, 0, [(" ◆ " if name == sketch.ink else "   ", PINK, int(shade(value, GREYS)))])
        swatch.on("click", partial(lambda name, x, y: setattr(sketch, "ink", name), name))
    for index, (key, hint) in enumerate(keys if rows else []):
        row, column = divmod(index, across)
        cell = canvas.window(column * (canvas.width // across) + (across > 2), canvas.height - rows + row)
        cell.text(0, 0, [(key, BLUE), (f" {hint}", DIM)])
    pen = f"{sketch.ink} · brush {sketch.brush}" if sketch.brush > 1 else sketch.ink
    return pen if rows else f"{sketch.cursor[1] + 1},{sketch.cursor[0] + 1} · {pen} · ? keys"


def _tuning(tab: Tab, canvas: Canvas) -> Text:
    parameters = tab.tunable
    settings = tab.lab.settings
    viewport = tab.look.viewports["Tuning"]
    pitch = 2 if 2 * len(parameters) <= canvas.height else 1
    chosen = parameters.index(tab.tuned)
    listed = ScrollingList(canvas, len(parameters), viewport, pitch=pitch, reveal=chosen)
    for index, rows in listed.rows():
        parameter = parameters[index]
        value = settings[parameter.name]
        here = index == chosen
        line = rows.window(height=1)
        shown = parameter.show(value)
        line.fill(BLUE if here else PANEL)
        line.window(width=line.width - len(shown) - 1).text(0, 0, parameter.name, DARK if here else TEXT)
        line.text(
            line.width - len(shown), 0, shown, DARK if here else DIM if value == parameter.default else GOLD
        )
        line.on("click", partial(lambda index, x, y: setattr(tab, "tuning", index), index))
        if pitch == 2 and not isinstance(value, bool | str):
            share = (value - parameter.low) / ((parameter.high - parameter.low) or 1)
            rows.text(0, 1, meter(share, canvas.width, BLUE if here else BORDER))
    return tab.tuned.allowed.removeprefix("a whole number from ").removeprefix("a number from ")
