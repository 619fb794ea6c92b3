"""Ways of looking."""

from functools import partial

from tuisniff.drawing.layout import leaves
from tuisniff.drawing.pictures import Viewport
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.tab import Tool

group = Group("Look")
ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


def toggle_tool(tool: Tool, app: Tuisniff) -> None:
    tab = app.tab
    tab.tool = None if tab.tool == tool else tool
    tab.look.maximised = False


group.add(
    "inspect",
    "i",
    "Inspect a neuron",
    partial(toggle_tool, "inspect"),
    applies=lambda tab: tab.view.units > 0,
)


@group("v", "Next view")
def view(app: Tuisniff) -> None:
    app.tab.look.view += 1
    app.say(f"View: {app.tab.view.view}", 2)


def _cycle(by: int, app: Tuisniff) -> None:
    app.main.catch_up()
    look = app.tab.look
    places = [(pane.name, pane.side) for pane in app.main.panes]
    here = [
        index for index, (name, side) in enumerate(places) if name == look.focus and side in (None, look.side)
    ]
    if len(app.tab.session.sides.labs) > 1 and not here:
        here = [index for index, (_, side) in enumerate(places) if side == look.side][-1:]
    if places:
        look.focus, side = places[(here[0] + by if here else min(by, 0)) % len(places)]
        look.side = look.side if side is None else side


group.add("next_pane", "tab", "Next pane, or side", partial(_cycle, 1))
group.add("previous_pane", "shift+tab", "Previous pane", partial(_cycle, -1), shown="S-tab")


def _focused(app: Tuisniff) -> str:
    """The pane in focus or, failing that, the learner's."""
    app.main.catch_up()
    if app.tab.look.focus in [pane.name for pane in app.main.panes]:
        return app.tab.look.focus
    return leaves(app.tab.view.learner())[0].name


def _viewport(app: Tuisniff) -> Viewport:
    name = _focused(app)
    look = app.tab.look
    sided = any(pane.name == name and pane.side for pane in app.main.panes)
    return look.at(look.side if sided else None).viewports[name]


@group("f", "Maximise the pane")
def maximise(app: Tuisniff) -> None:
    look = app.tab.look
    look.focus = _focused(app)
    look.maximised = not look.maximised


def _zoom(by: int, app: Tuisniff) -> None:
    _viewport(app).zoom += by


group.add("zoom_in", "a", "Zoom in", partial(_zoom, 1))
group.add("zoom_out", "A", "Zoom out", partial(_zoom, -1))


def _choose_unit(columns: int, rows: int, app: Tuisniff) -> None:
    """Move the inspector to another unit, as the spot for the arrows directs."""
    app.main.catch_up()
    look = app.tab.current_look()
    spot = app.main.canvas.first_spot("arrows")  # there is none while the board is waiting for its lab
    offset = spot.act(columns, rows) if spot else columns + rows
    order = app.tab.view.unit_order()
    place = order.index(look.selected or 0) + offset
    if abs(rows) == 1 and not 0 <= place < len(order):
        return  # up and down stop at the edge, while the other keys go as far as they can
    look.selected = order[min(max(place, 0), len(order) - 1)]


def _move(columns: int, rows: int, app: Tuisniff) -> None:
    if app.tab.tool == "inspect":
        _choose_unit(columns, rows, app)
    else:
        _viewport(app).scroll(4 * columns, 2 * rows)


group.add("move", "right", "Scroll, or choose a neuron", partial(_move, 1, 0), "choose", shown="←↑↓→")
for _key, _way in {**ARROWS, "pageup": (0, -5), "pagedown": (0, 5)}.items():
    if _key != "right":
        group.add(f"move_{_key}", _key, "", partial(_move, *_way))


@group("escape", "Leave the tool or pane")
def leave(app: Tuisniff) -> None:
    tab = app.tab
    if not tab.look.maximised:
        tab.tool = None
    tab.look.maximised = False
    tab.look.focus = ""
