"""A save made before a parameter existed goes on as it did, and keeps its digest."""

from dataclasses import replace
from pathlib import Path

from tuisniff.core.files import bundled
from tuisniff.labkit.commands import Command
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.studies.missions.attempt import LiveAttempt
from tuisniff.studies.missions.starting import resume


def test_an_old_save_has_the_former_value_until_it_is_tuned():
    session = Session.resume(savefile.load(Path(__file__).parent / "frozen" / "1-stack.sniff"))
    session.recompute()
    assert session.lab.settings["discern"] is False
    assert not any("discern" in name or "grain" in name for name in session.sides.state())
    before = session.sides.digest()
    session.do(Command("tune", {"discern": True}))
    assert session.sides.digest() != before
    session.advance(20)
    assert Session.resume(session.as_saved()).lab.settings["discern"] is True


def test_a_mission_that_was_begun_before_goes_on_and_can_be_saved_again(tmp_path):
    first = (bundled("missions") / "01-first-lesson.toml").read_text()
    path = tmp_path / "lasting.toml"
    path.write_text(first.replace("use_first = 2", 'rule = "lasting"'))
    attempt = LiveAttempt(path, former={"discern": False})
    attempt.session.do(Command("linger"))
    saved = attempt.session.as_saved()
    settings = {name: value for name, value in saved.setup.settings.items() if name != "discern"}
    resumed = resume(replace(saved, setup=replace(saved.setup, settings=settings)))
    assert isinstance(resumed.referee, LiveAttempt)
    assert isinstance(resume(resumed.as_saved()).referee, LiveAttempt)


def test_coming_back_from_a_rule_in_a_file_brings_the_default():
    session = Session(Setup.of("bank", settings={"rule": "kmeans"}))
    session.do(Command("tune", {"rule": "lasting"}))
    assert session.lab.settings["discern"] is True
