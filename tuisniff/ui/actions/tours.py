"""Taking a lab's tour."""

from functools import partial

from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.studies.tours import Tour, tour_path
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.tab import Tab

group = Group("Labs and help")
inside = Group("On a tour", "tour")
CHOICES = [("Stay here", False), ("Take the tour", True)]
KEPT = "Your session is autosaved, and undoing the tour brings it back."


@group(
    "enter",
    "Take this lab's tour",
    control="tour",
    applies=lambda tab: not tab.tool and tour_path(tab.name).exists(),
)
async def tour(app: Tuisniff) -> None:
    """It has a session of its own, so that what it says is true."""
    from tuisniff.ui.dialogs import Menu

    app.tab.session.require("tour")
    if app.tab.session.timeline.end.step and not await app.ask(Menu("The tour starts afresh", CHOICES, KEPT)):
        return
    name = app.tab.name
    route = Tour(app.tab.name)
    session = await app.work("", lambda: Session(Setup.of(name, settings=route.settings)))
    app.adopt(session, None, "Take the tour")
    app.tab.begin_tour(route)


def _guess(number: int, app: Tuisniff) -> None:
    assert app.tab.tour
    app.tab.tour.guessed = number
    app.tab.tour_on()


def _offers(number: int, tab: Tab) -> bool:
    return tab.tour is not None and number <= len(tab.tour.stop.guess)


def _waits_for_enter(tab: Tab) -> bool:
    return tab.tour is not None and not (tab.tour.stop.guess or tab.tour.stop.press)


inside.add("tour_on", "enter space", "", lambda app: app.tab.tour_on(), applies=_waits_for_enter)
inside.add("tour_leave", "escape", "", lambda app: app.tab.end_tour(), waits=False)
for _number in 1, 2, 3:
    inside.add(
        f"tour_guess_{_number}", str(_number), "", partial(_guess, _number), applies=partial(_offers, _number)
    )
