"""Actions that change how the lab is looked at: its views, the focus, zoom, scrolling and the inspector.

`app.tab.look` holds those settings for the lab in view. A view is one of a lab's ways of showing its learner.
The inspector shows one unit (a neuron, node or column) in detail. Two learners can be compared, as sides 0
and 1, and a pane that they share has the side None. `app.main.catch_up` paints the screen if it is behind, so
that `app.main.panes` is up to date.
"""

from functools import partial

from tuisniff.drawing.layout import Pane, leaves
from tuisniff.drawing.pictures import Viewport
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.tab import Tab

group = Group("Look")
SCROLL_COLUMNS = 4  # for each press of an arrow
SCROLL_ROWS = 2
PAGE = 5  # presses of an arrow


@group.action("i", "Inspect a neuron", applies=lambda tab: tab.view.units > 0)
def inspect(app: Tuisniff) -> None:
    """Open the inspector, or close it."""
    app.tab.toolbox.toggle("inspect")


@group.action("v", "Next view")
def view(app: Tuisniff) -> None:
    """Go to the lab's next view, and say its name."""
    app.tab.look.view += 1
    if len(app.tab.view.VIEWS) > 1:  # otherwise it only turns to panes that did not fit
        app.say(f"View: {app.tab.view.view}", seconds=2)


@group.action("V", "Show all panes, or only the main ones", hint="all panes")
def all_panes(app: Tuisniff) -> None:
    """Switch between the few panes that tell the lab's story and all of them."""
    look = app.tab.look
    look.calm = not look.calm
    look.maximised = False
    app.say("Only the main panes. ‹V› shows the rest" if look.calm else "All the panes", seconds=2)


def _cycle(by: int, app: Tuisniff) -> None:
    """Move the focus to the next pane, or with -1 to the one before, and to that pane's side."""
    app.main.catch_up()
    panes = app.main.panes
    if not panes:
        return
    current = _index_in_focus(panes, app.tab)
    if current is not None:
        pane = panes[(current + by) % len(panes)]
    elif by > 0:
        pane = panes[0]
    else:
        pane = panes[-1]
    app.tab.look.focus = pane.name
    if pane.side is not None:
        app.tab.look.side = pane.side


def _index_in_focus(panes: list[Pane], tab: Tab) -> int | None:
    """Return the index of the pane in focus.

    If there is none, return that of the focused side's last pane in a comparison, and otherwise None.
    """
    look = tab.look
    for index, pane in enumerate(panes):
        if pane.name == look.focus and pane.side in (None, look.side):
            return index
    if len(tab.session.sides.labs) > 1:
        return max((index for index, pane in enumerate(panes) if pane.side == look.side), default=None)
    return None


group.add("next_pane", "tab", "Next pane, or side", partial(_cycle, 1))
group.add("previous_pane", "shift+tab", "Previous pane", partial(_cycle, -1), shown="S-tab")


def _focused_name(app: Tuisniff) -> str:
    """Return the name of the pane in focus or, failing that, of the learner's first."""
    app.main.catch_up()
    if app.tab.look.focus in [pane.name for pane in app.main.panes]:
        return app.tab.look.focus
    return leaves(app.tab.view.learner())[0].name  # `leaves` lists the panes of a layout


def _viewport(app: Tuisniff) -> Viewport:
    """Return the zoom and scroll of the pane in focus. The second side of a comparison has its own."""
    name = _focused_name(app)
    look = app.tab.look
    on_second_side = any(pane.name == name and pane.side for pane in app.main.panes)
    return look.at(look.side if on_second_side else None).viewports[name]


@group.action("f", "Maximise the pane")
def maximise(app: Tuisniff) -> None:
    """Make the pane in focus fill the lab's area, or restore it."""
    look = app.tab.look
    look.focus = _focused_name(app)
    look.maximised = not look.maximised


def _zoom(by: int, app: Tuisniff) -> None:
    _viewport(app).zoom += by


group.add("zoom_in", "a", "Zoom in", partial(_zoom, 1))
group.add("zoom_out", "A", "Zoom out", partial(_zoom, -1))


def _choose_unit(columns: int, rows: int, app: Tuisniff) -> None:
    """Move the inspector by so many columns and rows, among the units as they are laid out."""
    app.main.catch_up()
    look = app.tab.current_look()
    # The pane of units registers this spot, which turns columns and rows into places in `order`.
    spot = app.main.canvas.first_spot("arrows")  # there is none while the board is waiting for its lab
    offset = spot.act(columns, rows) if spot else columns + rows
    order = app.tab.view.unit_order()
    if not order:  # the inspector was left open by data that had units
        return
    place = order.index(look.selected or 0) + offset
    if abs(rows) == 1 and not 0 <= place < len(order):
        return  # up and down stop at the edge, while the other keys go as far as they can
    look.selected = order[min(max(place, 0), len(order) - 1)]


def _move(columns: int, rows: int, app: Tuisniff) -> None:
    """Choose another unit if the inspector is open. Otherwise move what the lab has to move, or scroll."""
    if app.tab.toolbox.open == "inspect":
        _choose_unit(columns, rows, app)
    elif not _viewport(app).zoom and (command := app.tab.view.arrow_command(columns, rows)):
        app.do(command)
    else:
        _viewport(app).scroll(SCROLL_COLUMNS * columns, SCROLL_ROWS * rows)


group.add("move", "right", "Scroll, or choose a neuron", partial(_move, 1, 0), hint="choose", shown="←↑↓→")
group.add("move_left", "left", "", partial(_move, -1, 0))
group.add("move_up", "up", "", partial(_move, 0, -1))
group.add("move_down", "down", "", partial(_move, 0, 1))
group.add("move_pageup", "pageup", "", partial(_move, 0, -PAGE))
group.add("move_pagedown", "pagedown", "", partial(_move, 0, PAGE))


@group.action("escape", "Leave the tool or pane")
def leave(app: Tuisniff) -> None:
    """Clear the focus, and restore a maximised pane or else close the tool."""
    tab = app.tab
    if not tab.look.maximised:
        tab.toolbox.open = None
    tab.look.maximised = False
    tab.look.focus = ""
