"""Missions, the scores that are kept for them, and the config file."""

import json
import tomllib
from contextlib import redirect_stdout
from io import StringIO

import tomlkit

from tests.fuzz.damage import look_at, spoil_tree, spoiled_bytes
from tests.studies.kinds import KINDS
from tuisniff.cli.missions import missions
from tuisniff.core.files import bundled, home
from tuisniff.studies.missions.assignment import Assignment
from tuisniff.studies.missions.duel import Duel
from tuisniff.studies.missions.moves import moves
from tuisniff.studies.missions.progress import ListedMission, record
from tuisniff.studies.missions.starting import begin, solve

CONFIG = {"theme": "light", "colours": 256, "glyphs": "ascii", "bandwidth": "30k"}
CONFIG |= {"keys": {"linger": "f2", "undo": ["z", "ctrl+u"]}}
LONGEST = 60  # steps in a line of a script


def spoiled(trial, tree, dumps):
    for _ in range(trial.randint(1, 2)):
        spoil_tree(trial, tree)
    content = dumps(tree).encode()
    return spoiled_bytes(trial, content) if trial.random() < 0.1 else content


def toml(tree):
    return tomlkit.dumps(_brief(tree))


def _brief(tree, key=""):
    """With nothing that TOML lacks, and no script that is allowed but long."""
    if isinstance(tree, dict):
        return {name: _brief(value, name) for name, value in tree.items()}
    if isinstance(tree, list):
        return [_brief(value) for value in tree]
    long = key in ("steps", "times") and isinstance(tree, int) and LONGEST < tree <= 10**6
    return LONGEST if long else "" if tree is None else tree


def mission(trial):
    if trial.random() < 0.6:
        text = KINDS[name := trial.choice(list(KINDS))]
    else:
        text = (name := trial.choice(sorted(bundled("missions").glob("*.toml")))).read_text(encoding="utf-8")
    trial.story.append(str(name)[-20:])
    (path := trial.folder / "mission.toml").write_bytes(spoiled(trial, tomllib.loads(text), toml))
    attempt = begin(path)
    attempt.readings()
    attempt.mission.price(*attempt.costs())
    look_at(trial, attempt.session)
    for move in list(moves(attempt.mission.solution, attempt.session.lab))[:8]:
        with trial.refusable():
            attempt.session.advance(min(move, 10)) if isinstance(move, int) else attempt.session.do(move)
    for _ in range(8 if isinstance(attempt, Duel) else 0):
        with trial.refusable():
            attempt.move(trial.randrange(2))
    if isinstance(attempt, Assignment) and name in KINDS:
        attempt.evaluate()
    attempt.readings()
    attempt.session.as_saved()


def progress(trial):
    """A spoiled score may be forgotten, but must stop nothing."""
    (path := home() / "missions" / "play.toml").parent.mkdir(parents=True, exist_ok=True)
    path.write_text(KINDS["play"])
    (best := ListedMission(path).best_run).parent.mkdir(exist_ok=True)
    best.with_suffix(".json").write_bytes(
        spoiled(trial, {"stars": 2, "cost": 9, "began": [0, 0]}, json.dumps)
    )
    best.with_suffix(".runs").write_bytes(spoiled(trial, [[2, 9, 0, 0], [1, 12, 0, 0]], json.dumps))
    with redirect_stdout(StringIO()) as printed:
        missions()
    assert len(printed.getvalue()) < 10_000
    assert all(0 <= run.stars <= 3 for run in ListedMission(path).runs)
    record(solve(path))


def config(trial):
    from tuisniff.ui.actions import keymap
    from tuisniff.ui.preferences import config_path, read_preferences, remember

    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_bytes(spoiled(trial, json.loads(json.dumps(CONFIG)), toml))
    keymap(read_preferences().keys)
    remember("theme", "dark")
    assert read_preferences().theme == "dark"
