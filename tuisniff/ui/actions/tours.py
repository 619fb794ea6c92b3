"""Actions that start a lab's tour and move through it."""

from functools import partial

from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.studies.tours import Tour, tour_path
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.tab import Tab

group = Group("Labs and help")
on_tour = Group("On a tour", "tour")


@group.action(
    "enter",
    "Take this lab's tour",
    control="tour",
    applies=lambda tab: not tab.toolbox.open and tour_path(tab.name).exists(),
)
async def tour(app: Tuisniff) -> None:
    """Start the tour in a session of its own, so that what it says is true."""
    from tuisniff.ui.dialogs import Menu

    app.tab.session.require("tour")
    if app.tab.session.timeline.end.step:
        choices = [("Stay here", False), ("Take the tour", True)]
        note = "Your session is autosaved, and undoing the tour brings it back."
        if not await app.ask(Menu("The tour starts afresh", choices, note)):
            return
    name = app.tab.name
    new_tour = Tour(name)
    session = await app.work("", lambda: Session(Setup.of(name, settings=new_tour.settings)))
    app.adopt(session, None, "Take the tour")
    app.tab.touring.begin(new_tour)


def _guess(number: int, app: Tuisniff) -> None:
    assert app.tab.touring.tour
    app.tab.touring.tour.guessed = number
    app.tab.touring.next_stop()


def _offers_guess(number: int, tab: Tab) -> bool:
    taken = tab.touring.tour
    return taken is not None and number <= len(taken.stop.guess)


def _waits_for_enter(tab: Tab) -> bool:
    taken = tab.touring.tour
    return taken is not None and not taken.stop.guess and not taken.stop.press


on_tour.add("tour_on", "enter space", "", lambda app: app.tab.touring.next_stop(), applies=_waits_for_enter)
on_tour.add("tour_leave", "escape", "", lambda app: app.tab.touring.end(), waits=False)
for _number in 1, 2, 3:
    on_tour.add(
        f"tour_guess_{_number}",
        str(_number),
        "",
        partial(_guess, _number),
        applies=partial(_offers_guess, _number),
    )
