"""Changing parameters, and comparing two settings of one."""

from functools import partial

from tuisniff.core.errors import UserError
from tuisniff.labkit.board import SIDES
from tuisniff.labkit.commands import Command
from tuisniff.models.custom.files import on_disk
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.ui.actions.group import Group
from tuisniff.ui.actions.panes import toggle_tool
from tuisniff.ui.actions.verbs import nudge
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.tab import Tab

group = Group("Experiment")
inside = Group("While tuning", "tune")


@group("t", "Tune parameters")
def tune(app: Tuisniff) -> None:
    if not app.keymap.offers(app.keymap["tune"], app.tab):
        app.tab.session.require("tuning")
    toggle_tool("tune", app)


@group("m", "Next rule", control="rule")
def rule(app: Tuisniff) -> None:
    if app.tab.lab.RULE not in app.tab.lab.settings:
        raise UserError("this lab has one rule; press ‹t› to tune it")
    _step_rule(1, app)


def _step_rule(by: int, app: Tuisniff) -> None:
    """Go to the next rule. A file of the user's that is only stepped past leaves nothing in the history."""
    tab = app.tab
    session = tab.session
    name = tab.lab.RULE
    session.require(name)
    if not (choices := _rules_after(tab, by)):
        raise UserError(f"there is no other {name}; ‹E› gives you a copy of this one to change")
    if tab.passing == (session.changes.latest, tab.side) and not session.in_past:
        session.changes.undo()
        session.pursue()
    tab.passing = None

    passed_over = None
    for choice in choices:
        try:
            _try_rule(choice, app)
            break
        except Mistake as mistake:  # one broken file must not bar the way to those after it
            passed_over = passed_over or mistake
    if passed_over:
        app.notices.complain(passed_over, "Passed over ")


def _try_rule(choice: str, app: Tuisniff) -> None:
    tab = app.tab
    app.do(Command("tune", {tab.lab.RULE: choice}, tab.side))
    if tab.script and tab.script.path:
        tab.passing = tab.session.changes.latest, tab.side
        if tab.look.running:  # a step under it would make its code a part of every save
            tab.pause()
            app.say(f"Paused on your own file, {tab.script.code.filename}. ‹space› runs it, and ‹m› goes on")


def _rules_after(tab: Tab, by: int) -> list[str]:
    """The other rules, in the order that they are stepped through."""
    lab = tab.lab
    choices = list(lab.parameters[lab.RULE].choices)[::by]
    current = choices.index(lab.settings[lab.RULE])
    others = choices[current + 1 :] + choices[:current]
    if tab.attempt and not tab.attempt.EDITS_RULE:  # whoever marks it would not have the user's files
        own = {name for name, script in on_disk().items() if script.path}
        return [choice for choice in others if choice not in own]
    return others


@group("c", "Compare side by side, or stop", control="compare")
async def compare(app: Tuisniff) -> None:
    from tuisniff.ui.dialogs import Menu, Prompt

    tab = app.tab
    lab = app.tab.lab
    tab.session.require("compare")
    if len(tab.session.sides.labs) > 1:
        differences = tab.session.sides.differences() or ["", ""]
        sides = [(f"Keep {SIDES[side]}  {differences[side]}", side) for side in (0, 1)]
        if (side := await app.ask(Menu("Stop comparing", sides))) is not None:
            app.do(Command("single", side=side))
        return
    parameters = [
        p for p in tab.tunable if p.name in lab.PARAMETERS and p.name not in lab.SOURCE.LEARNER_PARAMETERS
    ]
    parameters = [p for p in parameters if len(p.choices) != 1]
    if tab.script:  # whoever has changed the rule most often wants to see it beside another
        parameters.sort(key=lambda p: p.name != lab.RULE)
    values = [p.show(lab.settings[p.name]) for p in parameters]
    width = max([8, *map(len, values)])
    rows = [(f"{p.name:<20} {v:<{width}} {p.help}", p) for p, v in zip(parameters, values, strict=True)]
    if not (parameter := await app.ask(Menu("Compare two settings of", rows))):
        return
    value = lab.settings[parameter.name]
    title = f"Compare {parameter.name} {parameter.show(value)} with"
    if isinstance(value, bool) or len(parameter.choices) == 2:
        other = parameter.nudge(value, 1)
    elif parameter.choices:
        other = await app.ask(
            Menu(title, [(choice, choice) for choice in parameter.choices if choice != value])
        )
    else:
        other = await app.ask(Prompt(title, parameter.allowed.capitalize()))
    if other is not None:
        app.do(Command("compare", {parameter.name: parameter.parse(other)}))
        is_own = parameter.name == lab.RULE and tab.script and tab.script.path
        tab.look.side = 0 if is_own else 1  # so that `E` and `/` stay on the user's own file
        if tab.session.lab is not lab and not tab.look.running:
            app.say("Both start afresh. ‹space› trains them side by side, and ‹tab› chooses one")


def _choose(by: int, app: Tuisniff) -> None:
    app.tab.tuning = (app.tab.tuning + by) % len(app.tab.tunable)


def _change(by: int, app: Tuisniff) -> None:
    name = app.tab.tuned.name
    if name == app.tab.lab.RULE:
        _step_rule(by, app)
    else:
        nudge(name, by, app)


inside.add("choose_next", "down j", "Choose a parameter", partial(_choose, 1), "choose", shown="↑↓")
inside.add("choose_previous", "up k", "", partial(_choose, -1))
inside.add("change_up", "right", "Change it", partial(_change, 1), "change", shown="←→")
inside.add("change_down", "left", "", partial(_change, -1))


@inside("enter", "Type its value", "type")
async def tune_type(app: Tuisniff) -> None:
    from tuisniff.ui.dialogs import Prompt

    parameter = app.tab.tuned
    if typed := await app.ask(Prompt(parameter.name, f"{parameter.help}: {parameter.allowed}")):
        app.do(Command("tune", {parameter.name: parameter.parse(typed)}, app.tab.side))


@inside("0", "Back to its default", "default")
def tune_reset(app: Tuisniff) -> None:
    app.do(Command("tune", {app.tab.tuned.name: app.tab.tuned.default}, app.tab.side))
