"""The verbs that mean the same in every lab."""

import re
from functools import partial

from tuisniff.core.errors import UserError
from tuisniff.core.state import State, frozen
from tuisniff.labkit.commands import Command, Extra
from tuisniff.ui.action import Action
from tuisniff.ui.actions.files import pick_data
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff

group = Group("Play")
LINGERS = 8


@group("space", "Keep going, or pause", control="go")
def go(app: Tuisniff) -> None:
    if app.tab.look.running:
        app.tab.pause()
    else:
        app.tab.session.require("go")
        app.player.play()


def nudge(name: str, by: int, app: Tuisniff) -> None:
    lab = app.tab.lab
    parameter = lab.parameters[name]
    value = lab.settings[name]
    if parameter.nudge(value, by) == value:
        raise UserError(
            f"{name.replace('_', ' ')} goes no {'higher' if by > 0 else 'lower'} than {parameter.show(value)}"
        )
    app.do(Command("tune", {name: parameter.nudge(value, by)}, app.tab.side))


group.add(
    "linger", "l", "Linger: show this input again", lambda app: app.do(Command("linger")), control="linger"
)
group.add(
    "lingers",
    "L",
    f"Linger {LINGERS} times",
    lambda app: app.do(*[Command("linger")] * LINGERS),
    control="linger",
)
group.add("random", "r", "Random patch", lambda app: app.do(Command("random")), control="random")
group.add("next", "]", "Next pattern", lambda app: app.do(Command("pick", {"by": 1})), control="pick")
group.add(
    "previous", "[", "Previous pattern", lambda app: app.do(Command("pick", {"by": -1})), control="pick"
)


@group("#", "Pattern by number", control="pick")
async def number(app: Tuisniff) -> None:
    from tuisniff.ui.dialogs import Prompt

    if typed := await app.ask(Prompt("Pattern number", f"From 1 to {app.tab.lab.source.stimulus_count:,}")):
        if not typed.isdecimal() or len(typed) > 9:
            raise UserError(f"{typed!r} is not the number of a pattern")
        app.do(Command("pick", {"number": int(typed)}))


group.add("noise", "n", "More noise", partial(nudge, "noise", 1), control="noise")
group.add("less_noise", "N", "Less noise", partial(nudge, "noise", -1), control="noise")
group.add(
    "use_first", "u", "Use first: one more", partial(nudge, "use_first", 1), "use first", control="use_first"
)
group.add("use_fewer", "U", "Use first: one fewer", partial(nudge, "use_first", -1), control="use_first")
group.add("brainwash", "b", "Brainwash", lambda app: app.do(Command("brainwash")), control="brainwash")
group.add("faster", "+ =", "Faster, up to flat out", lambda app: app.tab.change_speed(1), control="go")
group.add("slower", "-", "Slower", lambda app: app.tab.change_speed(-1), control="go")


@group("x", "This lab's own actions", "more", applies=lambda tab: bool(tab.lab.EXTRAS))
async def extras(app: Tuisniff) -> None:
    from tuisniff.ui.dialogs import Menu

    offered = [extra for extra in app.tab.lab.EXTRAS if app.tab.session.allows(extra.command.verb)]
    if not offered:
        app.tab.session.require("any of this lab's own actions")
    if extra := await app.ask(Menu("Actions", [(extra.label, extra) for extra in offered])):
        await do_extra(extra, app)


def extra_action(lab: str, extra: Extra) -> Action:
    heading, tool = ("While drawing", "draw") if extra.asks == "drawing" else ("This lab", None)
    words = [extra.command.verb, *map(str, extra.command.arguments.values())]
    name = re.sub(r"\W+", "_", " ".join([lab, *words]).lower())
    run = partial(do_extra, extra)
    hint = extra.hint or extra.label.lower()
    return Action(
        name, (extra.key,), extra.label, run, heading, hint, extra.key or "x", tool, extra.command.verb
    )


async def do_extra(extra: Extra, app: Tuisniff) -> None:
    from tuisniff.ui.dialogs import FilePicker, Prompt

    tab = app.tab
    if extra.needs and not tab.lab.source.data:
        return await pick_data(app, f"First pick {extra.needs}")
    given: State = {}
    if extra.asks == "drawing":
        if tab.tool != "draw":
            tab.tool = "draw"
            return app.say(f"Draw, then press ‹{extra.key}› to {extra.label.lower()}")
        given = {"picture": frozen(tab.sketch.values.copy())}
    elif extra.asks == "text":
        if not (text := await app.ask(Prompt(extra.label))):
            return None
        given = {"text": text}
    elif extra.read:
        if not (picked := await app.ask(FilePicker(extra.label))) or not picked.path:
            return None
        given = await app.work("Reading…", extra.read, tab.lab, picked.path)
    app.do(Command(extra.command.verb, extra.command.arguments | given))
