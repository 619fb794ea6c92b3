"""Actions that choose, play, finish and hand in missions.

A mission is a challenge in a lab, read from a file, and an attempt is one go at it. Its brief is the dialog
that states the goal, and the map is the dialog that lists all missions. A course is a folder of missions. In
some missions the player edits a learning rule, beginning from the mission's starter code. In a duel, the
player tries to name a hidden case before the network does. A hand-in is a save of a win, for a teacher.
"""

from functools import partial
from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.core.files import shorten
from tuisniff.models.custom.files import Untrusted
from tuisniff.sessions.timeline import Moment
from tuisniff.studies.missions import handing_in, progress, starting
from tuisniff.studies.missions.assignment import Assignment
from tuisniff.studies.missions.attempt import Attempt, attempt_in
from tuisniff.studies.missions.duel import LOOK, Duel
from tuisniff.studies.missions.format import is_bundled, name_of
from tuisniff.studies.missions.rule import YOURS, RuleAssignment
from tuisniff.ui.actions.editing import reload
from tuisniff.ui.actions.exporting import ask_where, write_export
from tuisniff.ui.actions.files import open_save
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff

group = Group("Labs and help")
in_exam = Group("In a mission", "exam")  # one that is judged when it is submitted
in_duel = Group("In a mission", "duel")
FAILURE_SECONDS = 3  # for which the replay of a failing run lasts, about


@group.action("g", "Missions")
async def missions(app: Tuisniff) -> None:
    """Show the brief of the mission that is being played, or else the map."""
    if attempt := app.tab.attempt:
        await _show_brief(app, attempt, "enter plays · h hint · r restart · x give up · g all missions")
    else:
        await _open_map(app)


async def _show_brief(app: Tuisniff, attempt: Attempt, keys: str) -> None:
    """Show a mission's brief, with `keys` on its edge, and act on the one that is pressed."""
    from tuisniff.ui.dialogs.missions import Briefing

    match await app.ask(Briefing(attempt, app.keymap, keys)):
        case "r":
            await _restart(app, attempt)
        case "x":
            attempt.give_up()
            app.tab.concluded = True
            app.say("The mission is over, and every control works again")
        case "g":
            await _open_map(app, attempt)


async def _restart(app: Tuisniff, attempt: Attempt) -> None:
    """Begin a mission again. If the player has changed its code, ask first whether to keep that."""
    from tuisniff.ui.dialogs import Menu

    if not attempt.has_own_code:
        await _begin(app, attempt.path)
        return
    rows = [("Keep my code", False), ("Go back to the code that the mission gave", True)]
    note = app.keymap.spell("If you go back, ‹z› brings yours back.")
    afresh = await app.ask(Menu("Restart the mission", rows, note))
    if afresh is not None:
        await _begin(app, attempt.path, afresh)


async def _open_map(app: Tuisniff, after: Attempt | None = None) -> None:
    """Show the map, from the mission of `after` on, and begin or replay the one that is chosen."""
    from tuisniff.ui.dialogs.campaign import CampaignMap

    catalogue = progress.catalogue(app.course)
    choice = await app.ask(CampaignMap(catalogue, app.keymap, name_of(after.path) if after else ""))
    if not choice:
        return
    match choice.wish:
        case "play":
            await _begin(app, choice.listed.path)
        case "replay":
            await _replay_best(app, choice.listed)
        case "story":
            if not await _tell_story(app, catalogue):
                await _open_map(app, after)


async def _tell_story(app: Tuisniff, catalogue: list[progress.ListedMission]) -> bool:
    """Play the player's wins again, and then show their card. Return whether they asked to export it."""
    from tuisniff.studies.missions.card import Card
    from tuisniff.ui.dialogs.story import Story

    card = Card(catalogue)
    if await app.ask(Story(card)) != "export":
        return False
    if path := await ask_where(app, "tuisniff-card.png", {".png": "a picture of your card"}):
        await write_export(app, app.tab.session, path, card.export)
    return True


async def _begin(app: Tuisniff, path: Path, afresh: bool = False, with_brief: bool = True) -> None:
    """Start the mission in a file. With `afresh`, the mission's own code replaces the player's."""
    attempt = await _set_up(app, path)
    if attempt is None:
        app.say("It was not begun, and nothing was run")
        return
    # Write the starter to the player's file if need be. The result undoes any overwrite.
    replaced = attempt.lay_out(afresh)
    earlier = attempt_in(app.tab.session)
    # A restart keeps the count of the hints that have been shown.
    attempt.hinted = earlier.hinted if earlier and earlier.path == path else 0
    app.adopt(attempt.session, None, f"Start {attempt.mission.title}")
    await app.tab.warm.wait()
    if replaced:
        attempt.session.changes.push(replaced)
        app.say("Your code was replaced with the mission's. ‹z› brings it back")
    elif attempt.EDITS_RULE:
        await reload(app)  # the lab was built on the starter, and the player's file may have moved on
    if with_brief and app.tab.attempt:
        await _show_brief(app, app.tab.attempt, "enter starts · h hint · g all missions")


async def _set_up(app: Tuisniff, path: Path) -> Attempt | None:
    """Return a new attempt at a mission, or None if the user will not run the code that it holds."""
    from tuisniff.ui.dialogs.consent import Consent

    try:
        return await app.work("Setting up the mission…", starting.begin, path)
    except Untrusted as untrusted:
        if untrusted.script.name != YOURS:  # only the mission's own starter is asked about here
            raise
        if not await app.ask(Consent(untrusted.script, "mission")):
            return None
        untrusted.script.trusted = True
        return await app.work("Setting up the mission…", RuleAssignment, path, None, untrusted.script)


@group.internal(waits=False)
async def begin(app: Tuisniff) -> None:
    """Start the mission that the command line named. Any others in its folder are then its course."""
    assert app.course
    path = app.course
    app.course = app.course.parent
    await _begin(app, path)


async def _replay_best(app: Tuisniff, listed: progress.ListedMission) -> None:
    """Open the save of a mission's best run, if it has one, and replay it from where play began."""
    if best := listed.best:
        await open_save(app, listed.best_run, "your best run")
        app.tab.file = None
        app.player.replay(app.tab.session.timeline.nearest(Moment(*best.began)))


@in_exam.action("enter", "Try it on new seeds", control="submit")
async def submit(app: Tuisniff) -> None:
    """Judge the player's work on random seeds that they have not seen, and show the result."""
    attempt = attempt_in(app.tab.session)
    assert attempt
    if app.tab.editing.refused:
        raise UserError("your file has a mistake; mend it first")
    app.tab.pace.pause()
    await app.work(f"Trying it on {attempt.mission.seeds} new seeds…", attempt.evaluate)
    await conclude(app)


def _duel_move(move: int, app: Tuisniff) -> None:
    """Make a move in a duel: `LOOK` asks for another look, and a number from 1 names that choice."""
    attempt = attempt_in(app.tab.session)
    assert isinstance(attempt, Duel)
    attempt.move(move)


in_duel.add("duel_look", "space . enter", "Take another look", partial(_duel_move, LOOK))
for _number in range(1, 10):
    in_duel.add(
        f"duel_name_{_number}",
        str(_number),
        "Name it" if _number == 1 else "",
        partial(_duel_move, _number),
        shown="1-9",
    )


@group.internal()
async def conclude(app: Tuisniff) -> None:
    """Record the mission that has just ended, show its result, and go where the player asks."""
    from tuisniff.ui.dialogs.missions import Result

    attempt = attempt_in(app.tab.session)
    assert attempt and attempt.outcome  # noqa: PT018
    app.tab.concluded = True
    remarks = []
    milestone = progress.Milestone()  # what a win completes beyond its own mission, such as a chapter
    if attempt.outcome.stars:
        is_first_win = not progress.ListedMission(attempt.path, attempt.mission).best
        remarks = await _keep_win(app, attempt)
        if is_first_win:
            milestone = progress.milestone(attempt, progress.catalogue(app.course))
            remarks += filter(None, [milestone.words])
    listed = progress.ListedMission(attempt.path, attempt.mission)
    match await app.ask(Result(attempt, listed.runs, remarks, app.keymap)):
        case "r":
            await _begin(app, attempt.path, with_brief=False)
        case "w":
            await _show_failure(app, attempt)
        case "enter" if milestone.is_ending:
            await _tell_story(app, progress.catalogue(app.course))
        case "enter":
            await _open_map(app, attempt)


async def _show_failure(app: Tuisniff, attempt: Attempt) -> None:
    """Go on with the mission on the seed that the work has just failed on, and replay that run."""
    assert isinstance(attempt, Assignment)
    assert attempt.failed_trial is not None
    look = app.tab.look
    run = await app.work("Playing that seed again…", attempt.failed_run)
    app.adopt(run.session, None, "Watch it fail")
    app.tab.look.calm = look.calm
    mend = "‹E› edits the rule" if run.EDITS_RULE else "‹J› edits the plan"
    ending = (
        f"How seed {attempt.failed_trial + 1} of {run.mission.seeds} ended. ‹y› replays it slowly, and {mend}"
    )
    app.player.replay(run.began, FAILURE_SECONDS, ending)


async def _keep_win(app: Tuisniff, attempt: Attempt) -> list[str]:
    """Record a win and write its hand-in, before any question is asked. Return what to tell the player."""
    remarks = []
    question = attempt.mission.question
    resumed = attempt.answering  # whether it was reopened with its question still unanswered
    if question:
        attempt.write_answer(attempt.answer)  # this marks the question as open
    attempt.session.playhead.take_snapshot()  # here, so that the thread below only reads the session
    if await app.work("Keeping your run…", progress.record, attempt):  # true if it is the best run so far
        remarks.append("Your best yet.")
    if question or not is_bundled(attempt.path):
        path = handing_in.hand_in(attempt, resumed)
        app.workspace.exit_messages.append(f"hand in {shorten(path)}")
        remarks.append(f"Hand in {shorten(path)}.")
        if question:
            await _ask_question(app, attempt, path)
    return remarks


async def _ask_question(app: Tuisniff, attempt: Attempt, hand_in: Path) -> None:
    """Ask the mission's question, and put the answer in the hand-in.

    That is written with each autosave too, so a dropped connection leaves the answer so far in it.
    """
    from tuisniff.ui.dialogs.missions import Won
    from tuisniff.ui.dialogs.writing import Question

    autosave = app.tab.autosave
    autosave.also_write = partial(handing_in.write_hand_in, hand_in)
    await app.ask(Won(attempt))
    await app.ask(Question(attempt.mission.question, attempt.answer, attempt.write_answer))
    attempt.write_answer(attempt.answer, finished=True)
    autosave.also_write = None
    await app.workspace.write(handing_in.write_hand_in, hand_in, attempt.session.as_saved())
