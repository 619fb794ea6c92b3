"""Actions that start a lab's tour and move through it.

A tour is a guided introduction, made of stops. A stop waits for a choice among its `guess` options, for the
actions in its `press` list, or else for Enter. A session is a lab with its history, and a tab is an open one.
"""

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
    applies=lambda tab: not tab.toolbox.open and tour_path(tab.session.entry.title).exists(),
)
async def tour(app: Tuisniff) -> None:
    """Start the tour in a session of its own, so that what it says is true."""
    from tuisniff.ui.dialogs import Menu

    app.tab.session.require("tour")
    if app.tab.session.timeline.end.step:  # the present session has taken steps
        choices = [("Stay here", False), ("Take the tour", True)]
        note = "Your session is autosaved, and undoing the tour brings it back."
        if not await app.ask(Menu("The tour starts afresh", choices, note)):
            return
    name = app.tab.name
    new_tour = Tour(app.tab.session.entry.title)
    session = await app.work(
        "", lambda: Session(Setup.of(name, path=new_tour.data, settings=new_tour.settings))
    )
    app.adopt(session, None, "Take the tour")
    app.tab.touring.begin(new_tour)


def _guess(number: int, app: Tuisniff) -> None:
    """Record the user's guess, counted from 1, and go to the next stop."""
    assert app.tab.touring.tour
    app.tab.touring.tour.guessed = number
    app.tab.touring.next_stop()


def _offers_guess(number: int, tab: Tab) -> bool:
    """Return whether the present stop has a guess with this number."""
    taken = tab.touring.tour
    return taken is not None and number <= len(taken.stop.guess)


def _waits_for_enter(tab: Tab) -> bool:
    """Return whether a tour is at a stop that asks for no guess and no action."""
    taken = tab.touring.tour
    return taken is not None and not taken.stop.guess and not taken.stop.press


# `add` takes a name, keys, a label and a function. With no label, an action is not listed in the help.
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
