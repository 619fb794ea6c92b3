"""Actions for the verbs that mean the same in every lab, and for each lab's own extras.

A verb is a command that a lab (a learner with its inputs) takes. `linger` shows the same input again,
`random` shows a random one, `pick` chooses a pattern, and `brainwash` makes the learner forget everything.
`use_first` is how many patterns are in use. An extra is a command that only one lab has. An action's
`control` is what a mission must allow, and `session.require` raises an error if it does not.
"""

import re
from functools import partial

from tuisniff.core.errors import UserError
from tuisniff.core.state import State, frozen
from tuisniff.labkit.commands import Command, Extra
from tuisniff.ui.action import Action
from tuisniff.ui.actions.files import pick_data
from tuisniff.ui.actions.group import Group, Run
from tuisniff.ui.app import Tuisniff

group = Group("Play")
LINGERS = 8


@group.action("space", "Keep going, or pause", control="go", while_busy=True)
def go(app: Tuisniff) -> None:
    """Set the lab running, or pause it."""
    if app.tab.pace.running:
        app.tab.pace.pause()
    else:
        app.tab.session.require("go")
        app.player.play()


def nudge(name: str, by: int, app: Tuisniff) -> None:
    """Move a parameter up or down by one notch, or raise a `UserError` at the end of its range."""
    parameter = app.tab.lab.parameters[name]
    value = app.tab.settings[name]
    nudged = parameter.nudge(value, by)
    if nudged == value:
        further = "higher" if by > 0 else "lower"
        raise UserError(f"{name.replace('_', ' ')} goes no {further} than {parameter.show(value)}")
    app.do(Command("tune", {name: nudged}, app.tab.side))


def _send(verb: str, times: int = 1) -> Run:
    """Return an action's function that gives the lab a command, so many `times`."""
    return lambda app: app.do(*[Command(verb)] * times)


def _turn(by: int, app: Tuisniff) -> None:
    """Pick the next stimulus, or the one before. Its number is logged, which no edit of the past shifts."""
    source = app.tab.lab.source
    if source.chosen_number is None:
        app.do(Command("pick", {"by": by}))
    else:
        app.do(Command("pick", {"number": (source.chosen_number - 1 + by) % source.stimulus_count + 1}))


# `add` takes a name, keys, a label for the help screen, and a function.
group.add("linger", "l", "Linger: show this input again", _send("linger"), control="linger")
group.add("lingers", "L", f"Linger {LINGERS} times", _send("linger", times=LINGERS), control="linger")
group.add("random", "r", "Random patch", _send("random"), control="random")
group.add("next", "]", "Next pattern", partial(_turn, 1), control="pick")
group.add("previous", "[", "Previous pattern", partial(_turn, -1), control="pick")


@group.action("#", "Pattern by number", control="pick")
async def number(app: Tuisniff) -> None:
    """Ask for a pattern's number, counted from 1, and turn to that pattern."""
    from tuisniff.ui.dialogs import Prompt

    if typed := await app.ask(Prompt("Pattern number", f"From 1 to {app.tab.lab.source.stimulus_count:,}")):
        if not typed.isdecimal() or len(typed) > 9:
            raise UserError(f"{typed!r} is not the number of a pattern")
        app.do(Command("pick", {"number": int(typed)}))


add_at_once = partial(group.add, while_busy=True)
add_at_once("noise", "n", "More noise", partial(nudge, "noise", 1), control="noise")
add_at_once("less_noise", "N", "Less noise", partial(nudge, "noise", -1), control="noise")
add_at_once(
    "use_first", "u", "Use first: one more", partial(nudge, "use_first", 1), "use first", control="use_first"
)
add_at_once("use_fewer", "U", "Use first: one fewer", partial(nudge, "use_first", -1), control="use_first")
group.add("brainwash", "b", "Brainwash", _send("brainwash"), control="brainwash")
add_at_once("faster", "+ =", "Faster, up to flat out", lambda app: app.tab.pace.faster(), control="go")
add_at_once("slower", "-", "Slower", lambda app: app.tab.pace.slower(), control="go")


@group.action("x", "This lab's own actions", hint="more", applies=lambda tab: bool(tab.lab.EXTRAS))
async def extras(app: Tuisniff) -> None:
    """Offer a menu of this lab's extras, and do the chosen one."""
    from tuisniff.ui.dialogs import Menu

    offered = [extra for extra in app.tab.lab.EXTRAS if app.tab.session.allows(extra.command.verb)]
    if not offered:
        app.tab.session.require("any of this lab's own actions")  # it raises the mission's refusal
    if extra := await app.ask(Menu("Actions", [(extra.label, extra) for extra in offered])):
        await do_extra(extra, app)


def extra_action(lab: str, extra: Extra) -> Action:
    """Return the action for one of a lab's extras. It is named after the lab, the verb and its arguments."""
    words = [lab, extra.command.verb, *map(str, extra.command.arguments.values())]
    takes_drawing = extra.asks == "drawing"
    return Action(
        name=re.sub(r"\W+", "_", " ".join(words).lower()),
        keys=(extra.key,),
        label=extra.label,
        run=partial(do_extra, extra),
        group="While drawing" if takes_drawing else "This lab",
        hint=extra.hint or extra.label.lower(),
        shown=extra.key or "x",  # one with no key is reached through the menu
        tool="draw" if takes_drawing else None,
        control=extra.command.verb,
    )


async def do_extra(extra: Extra, app: Tuisniff) -> None:
    """Do one of a lab's extras. If it lacks data or a drawing, lead the user to that instead."""
    tab = app.tab
    if extra.needs and not tab.lab.source.data:  # it needs the user's data, and none is loaded
        await pick_data(app, f"First pick {extra.needs}")
    elif extra.asks == "drawing" and tab.toolbox.open != "draw":
        tab.toolbox.open = "draw"
        app.say(f"Draw, then press ‹{extra.key}› to {extra.label.lower()}")
    elif extra.asks == "prompt":
        await _ask_for_prompt(extra, app)
    else:
        given = await _ask_for_arguments(extra, app)
        if given is not None:
            app.do(Command(extra.command.verb, extra.command.arguments | given))


async def _ask_for_prompt(extra: Extra, app: Tuisniff) -> None:
    """Ask what the learner should go on from. The view shows that for as long as there is a prompt."""
    from tuisniff.ui.dialogs import Prompt

    app.tab.session.require(extra.command.verb)
    note = "Type a few symbols, or nothing to put the prompt away"
    app.tab.look.prompt = await app.ask(Prompt(extra.label, note, longest=200)) or ""


async def _ask_for_arguments(extra: Extra, app: Tuisniff) -> State | None:
    """Return the drawing, text or file's contents that an extra takes, or None if the user cancels."""
    from tuisniff.ui.dialogs import FilePicker, Prompt

    if extra.asks == "drawing":
        return {"picture": frozen(app.tab.sketch.values.copy())}
    if extra.asks == "text":
        text = await app.ask(Prompt(extra.label))
        return {"text": text} if text else None
    if extra.read:  # a function that turns the lab and a file into the command's arguments
        picked = await app.ask(FilePicker(extra.label))
        if not picked or not picked.path:
            return None
        return await app.work("Reading…", extra.read, app.tab.lab, picked.path)
    return {}
