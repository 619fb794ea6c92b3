"""Actions that change parameters and rules, and compare two settings side by side.

A rule is the learner's way of learning. It is the parameter named `tab.slot`, and may be a file of the user's
own, in which case `tab.script` has a `path`. The pooling lab has a second slot, for its memory. A comparison
runs two learners on the same inputs, as sides 0 (A) and 1 (B), and `tab.side` is the one in focus. A mission
(`tab.attempt`) is a challenge, and `session.require` raises an error if it bars a control. In messages, ‹x›
stands for the key x.
"""

from functools import partial
from typing import Any

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter
from tuisniff.labkit.charts import SIDES
from tuisniff.labkit.commands import Command
from tuisniff.models.custom.files import on_disk
from tuisniff.ui.actions.group import Group
from tuisniff.ui.actions.verbs import nudge
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.tab import Tab
from tuisniff.ui.tab.editing import RuleSwitch

group = Group("Experiment")
while_tuning = Group("While tuning", "tune")


@group.action("t", "Tune parameters")
def tune(app: Tuisniff) -> None:
    """Open the tuning pane, or close it."""
    if not app.keymap.offers(app.keymap["tune"], app.tab):
        app.tab.session.require("tuning")  # it raises the mission's refusal
    app.tab.toolbox.toggle("tune")


@group.action("m", "Next rule", control="rule")
def rule(app: Tuisniff) -> None:
    """Switch to the next rule."""
    if app.tab.slot not in app.tab.lab.settings:
        raise UserError("this lab has one rule; press ‹t› to tune it")
    _step_rule(1, app)


@group.action(
    "Y",
    "Turn E, m, K and / to the memory, or the rule",
    hint="memory/rule",
    control="memory",
    applies=lambda tab: len(tab.slots) > 1,
)
def slot(app: Tuisniff) -> None:
    """In a lab that runs two files, have the keys for the rule act on the other."""
    tab = app.tab
    tab.session.require("memory")
    tab.look.slot = tab.slots[tab.slots.index(tab.slot) - 1]
    app.say(f"‹E› edits the {tab.slot}, {tab.lab.settings[tab.slot]}; ‹m› changes it, and ‹K› scores it")


def _step_rule(by: int, app: Tuisniff) -> None:
    """Go to the next rule that works, or with -1 to the one before.

    If the last change was a switch to a file of the user's, it is undone first. So a file that is only
    stepped past leaves nothing in the history.
    """
    tab = app.tab
    session = tab.session
    name = tab.slot
    tab.look.slot = name  # or it would turn to another slot's file once this one is built in
    session.require(name)
    if not (choices := _rules_after(tab, by)):
        raise UserError(f"there is no other {name}; ‹E› gives you a copy of this one to change")
    if tab.editing.last_switch == RuleSwitch(session.changes.latest, tab.side, name) and not session.in_past:
        session.changes.undo()
        session.pursue()  # finish the rewind that the undo began
    tab.editing.last_switch = None

    passed_over = None  # the first broken one
    for choice in choices:
        try:
            _try_rule(choice, app)
            break
        except UserError as error:  # a file that is broken, or unsuited, must not bar the way to the rest
            if passed_over is None:
                passed_over = error
    if passed_over:
        app.notices.complain(passed_over, "Passed over ")


def _try_rule(choice: str, app: Tuisniff) -> None:
    """Switch the side in focus to a rule, and pause if that is a file of the user's."""
    tab = app.tab
    app.do(Command("tune", {tab.slot: choice}, tab.side))
    if tab.script and tab.script.path:
        tab.editing.last_switch = RuleSwitch(tab.session.changes.latest, tab.side, tab.slot)
        if tab.pace.running:  # a step under it would make its code a part of every save
            tab.pace.pause()
            app.say(f"Paused on your own file, {tab.script.code.filename}. ‹space› runs it, and ‹m› goes on")


def _rules_after(tab: Tab, by: int) -> list[str]:
    """Return the other rules, in the order that they are stepped through: backwards if `by` is -1."""
    lab = tab.lab
    choices = list(lab.parameters[tab.slot].choices)
    if by < 0:
        choices.reverse()
    current = choices.index(lab.settings[tab.slot])
    others = choices[current + 1 :] + choices[:current]
    if tab.attempt and not tab.attempt.EDITS_RULE:  # whoever marks it would not have the user's files
        own = {name for name, script in on_disk().items() if script.path}
        return [choice for choice in others if choice not in own]
    return others


@group.action("c", "Compare side by side, or stop", control="compare")
async def compare(app: Tuisniff) -> None:
    """Start a comparison, or end the one that is running."""
    app.tab.session.require("compare")
    if len(app.tab.session.sides.labs) > 1:
        await _stop_comparing(app)
    else:
        await _start_comparing(app)


async def _stop_comparing(app: Tuisniff) -> None:
    """Ask which side to keep, and drop the other."""
    from tuisniff.ui.dialogs import Menu

    differences = app.tab.session.sides.differences() or ["", ""]
    rows = [(f"Keep {SIDES[side]}  {differences[side]}", side) for side in (0, 1)]
    side = await app.ask(Menu("Stop comparing", rows))
    if side is not None:
        app.do(Command("single", side=side))  # keep only that side


async def _start_comparing(app: Tuisniff) -> None:
    """Ask for a parameter and a second value of it, and add a side that has that value."""
    tab = app.tab
    lab = tab.lab
    parameter = await _ask_for_parameter(app)
    if not parameter:
        return
    other = await _ask_for_other_value(app, parameter, lab.settings[parameter.name])
    if other is None:
        return
    app.do(Command("compare", {parameter.name: parameter.parse(other)}))
    if parameter.name in tab.slots:
        tab.look.slot = parameter.name
    is_own_rule = parameter.name == tab.slot and tab.script and tab.script.path
    tab.look.side = 0 if is_own_rule else 1  # so that editing and explaining stay on the user's file
    was_rebuilt = tab.session.lab is not lab
    if was_rebuilt and not tab.pace.running:
        app.say("Both start afresh. ‹space› trains them side by side, and ‹tab› chooses one")


def _comparable(tab: Tab) -> list[Parameter]:
    """Return the parameters in which two sides can differ while they see the same input."""
    lab = tab.lab
    parameters = []
    for parameter in tab.toolbox.tunable:
        # `LEARNER_PARAMETERS` are those of the learner's that also shape the inputs.
        is_learners_alone = (
            parameter.name in lab.PARAMETERS and parameter.name not in lab.SOURCE.LEARNER_PARAMETERS
        )
        if is_learners_alone and len(parameter.choices) != 1:
            parameters.append(parameter)
    if tab.script or tab.look.slot:  # whoever has changed the rule most often wants to see it beside another
        parameters.sort(key=lambda parameter: parameter.name != tab.slot)
    return parameters


async def _ask_for_parameter(app: Tuisniff) -> Parameter | None:
    """Ask which parameter the sides should differ in. Return None if the user cancels."""
    from tuisniff.ui.dialogs import Menu

    parameters = _comparable(app.tab)
    values = [parameter.show(app.tab.lab.settings[parameter.name]) for parameter in parameters]
    width = max([8, *map(len, values)])
    rows = []
    for parameter, value in zip(parameters, values, strict=True):
        rows.append((f"{parameter.name:<20} {value:<{width}} {parameter.help}", parameter))
    return await app.ask(Menu("Compare two settings of", rows))


async def _ask_for_other_value(app: Tuisniff, parameter: Parameter, value: Any) -> Any:
    """Return what to compare `value` with, or None if the user cancels. Ask only if there is a choice."""
    from tuisniff.ui.dialogs import Menu, Prompt

    if isinstance(value, bool) or len(parameter.choices) == 2:
        return parameter.nudge(value, 1)
    title = f"Compare {parameter.name} {parameter.show(value)} with"
    if parameter.choices:
        return await app.ask(
            Menu(title, [(choice, choice) for choice in parameter.choices if choice != value])
        )
    return await app.ask(Prompt(title, parameter.allowed.capitalize()))


def _move_row(by: int, app: Tuisniff) -> None:
    """Move the highlight in the tuning pane down by so many rows."""
    app.tab.toolbox.move_tuning_row(by)


def _change(by: int, app: Tuisniff) -> None:
    """Move the chosen parameter up or down by one notch."""
    name = app.tab.toolbox.tuned.name
    if name in app.tab.slots:
        app.tab.look.slot = name
        _step_rule(by, app)
    else:
        nudge(name, by, app)


while_tuning.add(
    "choose_next", "down j", "Choose a parameter", partial(_move_row, 1), hint="choose", shown="↑↓"
)
while_tuning.add("choose_previous", "up k", "", partial(_move_row, -1))
while_tuning.add("change_up", "right", "Change it", partial(_change, 1), hint="change", shown="←→")
while_tuning.add("change_down", "left", "", partial(_change, -1))


@while_tuning.action("enter", "Type its value", hint="type")
async def tune_type(app: Tuisniff) -> None:
    """Ask for a value for the highlighted parameter, and set it."""
    from tuisniff.ui.dialogs import Prompt

    parameter = app.tab.toolbox.tuned
    if typed := await app.ask(Prompt(parameter.name, f"{parameter.help}: {parameter.allowed}")):
        app.do(Command("tune", {parameter.name: parameter.parse(typed)}, app.tab.side))


@while_tuning.action("0", "Back to its default", hint="default")
def tune_reset(app: Tuisniff) -> None:
    """Set the highlighted parameter to its default."""
    parameter = app.tab.toolbox.tuned
    app.do(Command("tune", {parameter.name: parameter.default}, app.tab.side))
