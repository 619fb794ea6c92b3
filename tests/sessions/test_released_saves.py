"""The bundled examples, and files of each released format, which must open whole for ever."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from tuisniff.core.errors import UserError
from tuisniff.core.state import digest
from tuisniff.labkit.commands import Command
from tuisniff.labs import LABS
from tuisniff.sessions import savefile, slots
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import START
from tuisniff.studies.missions import starting

FROZEN = Path(__file__).parent / "frozen"


@pytest.mark.parametrize("lab", LABS)
def test_each_lab_has_a_small_example_that_plays_to_its_end(lab, monkeypatch):
    monkeypatch.setattr(LABS[lab].lab_class, "samples_per_doubling", 1)  # the curves decide nothing
    path = slots.find(lab)
    session = Session.resume(savefile.load(path))
    session.recompute()
    assert path.stat().st_size < 20_000
    assert (session.entry.name, session.now.step) == (lab, savefile.describe(path)[0].length)
    assert session.timeline.log


def test_each_format_version_is_among_the_frozen_files():
    versions = {savefile.describe(path)[0].version for path in FROZEN.glob("*.sniff")}
    assert versions == set(range(1, savefile.VERSION + 1))


def released(path):
    recording = savefile.load(path)
    for script in recording.setup.scripts.values():
        script.trusted = True
    return recording


def with_the_saved_measures(opened, saved):
    """A later release may add measures, whose curves a save does not have."""
    for name in saved:
        if name.endswith("curves.measures"):
            columns = [opened[name].split().index(measure) for measure in saved[name].split()]
            values = name.removesuffix("measures") + "values"
            opened = opened | {name: saved[name], values: opened[values].take(columns, axis=1)}
    return opened


@pytest.mark.parametrize("path", sorted(FROZEN.glob("*.sniff")), ids=lambda path: path.stem)
def test_a_released_save_opens_whole_replays_without_drift_and_goes_on(path):
    recording = released(path)
    session = Session.resume(recording)
    saved = recording.snapshots[-1].state
    opened = with_the_saved_measures(session.sides.state(), saved)
    assert digest({name: opened[name] for name in saved}) == digest(saved)
    assert json.dumps(session.sides.measures(), allow_nan=False)

    session.recompute()
    assert session.drifts == []

    session.do(Command("linger"))
    session.advance(5)
    assert session.now.step == recording.end.step + 6


def test_a_replay_that_goes_another_way_is_seen_to_drift():
    recording = released(FROZEN / "2-bank.sniff")
    session = Session.resume(replace(recording, setup=replace(recording.setup, seed=4)))
    session.recompute()
    assert session.drifts


def test_format_2_is_frozen_for_every_lab_and_pooling_rule():
    setups = [savefile.load(path).setup for path in FROZEN.glob("2-*.sniff")]
    rules = {setup.settings["rule"] for setup in setups if setup.lab == "pooling"}
    assert {setup.lab for setup in setups} == set(LABS)
    assert rules == {"none", "hold", "segments", "union", "forks"}


@pytest.mark.parametrize("kind", ["play", "lesson", "rule", "duel"])
def test_a_released_mission_goes_on_from_where_it_was_left(kind):
    recording = released(FROZEN / f"2-mission-{kind}.sniff")
    if kind == "duel":  # its mission has been reworked since, so it needs the file as it was
        free = starting.resume(recording)
        assert (free.referee.in_play, free.now, "free play" in free.notice) == (False, recording.now, True)
        recording.play["file"] = str(FROZEN / "2-mission-duel.toml")
    attempt = starting.resume(recording).referee
    assert attempt.mission.kind == kind
    assert attempt.in_play
    assert attempt.session.now == recording.now


def test_a_probe_is_named_in_the_very_words_of_a_released_save():
    """The name is state, so rewording it would fail `replay --check`. Floats may drift; words must not."""
    recording, name = savefile.load(FROZEN / "2-anomaly-probes.sniff"), "A.stimuli.probe_name"
    session, replayed = Session.resume(replace(recording, snapshots=(), now=START)), []
    for snapshot in recording.snapshots:
        session.seek(snapshot.moment)
        replayed.append(session.sides.state()[name])
    assert replayed == [snapshot.state[name] for snapshot in recording.snapshots]
    assert len(set(replayed)) == 5


def test_a_rule_whose_name_is_now_built_in_keeps_its_own_code():
    session = Session.resume(released(FROZEN / "3-pooling-taken-name.sniff"))
    assert session.lab.settings["rule"] == "my_lexicon"
    assert session.lab.learner.layers[1].runner.rule_class.__name__ == "NoPooling"
    assert "your lexicon is now my_lexicon" in session.notice


def test_parameters_whose_names_are_now_the_labs_keep_their_values_on_each_side():
    session = Session.resume(released(FROZEN / "3-pooling-taken-parameters.sniff"))
    values = [(lab.settings["my_memory"], lab.settings["my_spaces"]) for lab in session.sides.labs]
    assert values == [(0.9, 0.5), (0.9, 0.2)]
    assert session.lab.settings["memory"] == "htm"


def test_a_rule_in_a_present_save_cannot_pass_for_a_built_in_one(tmp_path):
    recording = released(FROZEN / "3-pooling-taken-name.sniff")
    recording.setup.scripts["union"] = replace(recording.setup.scripts["my_lexicon"], name="union")
    recording.setup.settings["rule"] = "union"
    savefile.save(recording, tmp_path / "forged.sniff")
    with pytest.raises(UserError, match="'union' cannot be the name"):
        savefile.load(tmp_path / "forged.sniff")
