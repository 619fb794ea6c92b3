"""Choosing, playing, finishing and handing in missions."""

from functools import partial
from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.core.files import shorten
from tuisniff.models.custom.files import Untrusted
from tuisniff.sessions.timeline import Moment
from tuisniff.studies.missions import handing_in, progress, starting
from tuisniff.studies.missions.attempt import Attempt, attempt_in
from tuisniff.studies.missions.duel import LOOK, Duel
from tuisniff.studies.missions.format import is_bundled, name_of
from tuisniff.studies.missions.rule import YOURS, RuleAssignment
from tuisniff.ui.actions.editing import reload
from tuisniff.ui.actions.files import open_save
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff

group = Group("Labs and help")
exam = Group("In a mission", "exam")
duel = Group("In a mission", "duel")


@group("g", "Missions")
async def missions(app: Tuisniff) -> None:
    if attempt := app.tab.attempt:
        await _brief(app, attempt, "enter plays · h hint · r restart · x give up · g all missions")
    else:
        await _choose(app)


async def _brief(app: Tuisniff, attempt: Attempt, keys: str) -> None:
    from tuisniff.ui.dialogs.missions import Briefing

    match await app.ask(Briefing(attempt, app.keymap, keys)):
        case "r":
            await _restart(app, attempt)
        case "x":
            attempt.give_up()
            app.tab.concluded = True
            app.say("The mission is over, and every control works again")
        case "g":
            await _choose(app, attempt)


async def _restart(app: Tuisniff, attempt: Attempt) -> None:
    from tuisniff.ui.dialogs import Menu

    afresh: bool | None = False
    if attempt.has_own_code:
        rows = [("Keep my code", False), ("Go back to the code that the mission gave", True)]
        note = app.keymap.spell("If you go back, ‹z› brings yours back.")
        afresh = await app.ask(Menu("Restart the mission", rows, note))
    if afresh is not None:
        await _begin(app, attempt.path, afresh)


async def _choose(app: Tuisniff, after: Attempt | None = None) -> None:
    from tuisniff.ui.dialogs.campaign import CampaignMap

    if choice := await app.ask(
        CampaignMap(progress.catalogue(app.course), app.keymap, name_of(after.path) if after else "")
    ):
        await (_replay(app, choice.listed) if choice.replay else _begin(app, choice.listed.path))


async def _begin(app: Tuisniff, path: Path, afresh: bool = False, briefed: bool = True) -> None:
    from tuisniff.ui.dialogs.consent import Consent

    try:
        attempt = await app.work("Setting up the mission…", starting.begin, path)
    except Untrusted as untrusted:
        if untrusted.script.name != YOURS:  # only the mission's own starter is asked about here
            raise
        if not await app.ask(Consent(untrusted.script, "mission")):
            return app.say("It was not begun, and nothing was run")
        untrusted.script.trusted = True
        attempt = await app.work("Setting up the mission…", RuleAssignment, path, None, untrusted.script)
    replaced = attempt.lay_out(afresh)
    earlier = attempt_in(app.tab.session)
    attempt.hinted = earlier.hinted if earlier and earlier.path == path else 0
    app.adopt(attempt.session, None, f"Start {attempt.mission.title}")
    await app.tab.warm.wait()
    if replaced:
        attempt.session.changes.push(replaced)
        app.say("Your code was replaced with the mission's. ‹z› brings it back")
    elif attempt.EDITS_RULE:
        await reload(app)  # the lab was built on the starter, and the player's file may have moved on
    if briefed and app.tab.attempt:
        await _brief(app, app.tab.attempt, "enter starts · h hint · g all missions")


@group("", "", waits=False)
async def begin(app: Tuisniff) -> None:
    """The mission that the command line named. Any others in its folder are then its course."""
    assert app.course
    path = app.course
    app.course = app.course.parent
    await _begin(app, path)


async def _replay(app: Tuisniff, listed: progress.ListedMission) -> None:
    if best := listed.best:
        await open_save(app, listed.best_run, "your best run")
        app.tab.file = None
        app.player.show_film(app.tab.session.timeline.nearest(Moment(*best.began)))


@exam("enter", "Try it on new seeds", control="submit")
async def submit(app: Tuisniff) -> None:
    attempt = attempt_in(app.tab.session)
    assert attempt
    if app.tab.refused:
        raise UserError("your file has a mistake; mend it first")
    app.tab.pause()
    await app.work(f"Trying it on {attempt.mission.seeds} new seeds…", attempt.evaluate)
    await conclude(app)


def _move(move: int, app: Tuisniff) -> None:
    attempt = attempt_in(app.tab.session)
    assert isinstance(attempt, Duel)
    attempt.move(move)


duel.add("duel_look", "space . enter", "Take another look", partial(_move, LOOK))
for _number in range(1, 10):
    duel.add(
        f"duel_name_{_number}",
        str(_number),
        "Name it" if _number == 1 else "",
        partial(_move, _number),
        shown="1-9",
    )


@group("", "")
async def conclude(app: Tuisniff) -> None:
    from tuisniff.ui.dialogs.missions import Result

    attempt = attempt_in(app.tab.session)
    assert attempt and attempt.outcome  # noqa: PT018
    app.tab.concluded = True
    remarks = await _keep_win(app, attempt) if attempt.outcome.stars else []
    listed = progress.ListedMission(attempt.path, attempt.mission)
    match await app.ask(Result(attempt, listed.runs, remarks, app.keymap)):
        case "r":
            await _begin(app, attempt.path, briefed=False)
        case "enter":
            await _choose(app, attempt)


async def _keep_win(app: Tuisniff, attempt: Attempt) -> list[str]:
    """Record a win and write its hand-in, before any question is asked. Return what to tell the player."""
    remarks = []
    question = attempt.mission.question
    resumed = attempt.answering
    if question:
        attempt.write_answer(attempt.answer)
    if progress.record(attempt):
        remarks.append("Your best yet.")
    if question or not is_bundled(attempt.path):
        path = handing_in.hand_in(attempt, resumed)
        app.workspace.farewells.append(f"hand in {shorten(path)}")
        remarks.append(f"Hand in {shorten(path)}.")
        if question:
            await _ask_question(app, attempt, path)
    return remarks + progress.milestones(attempt, progress.catalogue(app.course))


async def _ask_question(app: Tuisniff, attempt: Attempt, hand_in: Path) -> None:
    """The hand-in is written with each autosave, so a dropped connection leaves the answer so far in it."""
    from tuisniff.ui.dialogs.missions import Won
    from tuisniff.ui.dialogs.writing import Question

    autosave = app.tab.autosave
    autosave.also_write = partial(handing_in.write_hand_in, hand_in)
    await app.ask(Won(attempt))
    await app.ask(Question(attempt.mission.question, attempt.answer, attempt.write_answer))
    attempt.write_answer(attempt.answer, finished=True)
    autosave.also_write = None
    await app.workspace.write(handing_in.write_hand_in, hand_in, attempt.session.as_saved())
