"""Saves of every lab, unpacked, spoiled and packed again."""

import io
import json
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from tests.fuzz.damage import look_at, places, play_with, spoil_tree, spoiled_array, spoiled_bytes
from tests.sessions.small import SMALL
from tuisniff.core.errors import UserError
from tuisniff.core.files import bundled
from tuisniff.core.state import frozen
from tuisniff.labkit.commands import Command
from tuisniff.labs import LABS
from tuisniff.sessions import savefile
from tuisniff.sessions.last_step import LastStep
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.studies.export import Figure, export
from tuisniff.studies.missions.progress import find_mission
from tuisniff.studies.missions.starting import begin, resume

FROZEN = Path(__file__).parents[1] / "sessions" / "frozen"
SAMPLES = [*LABS, "points", "photograph", "rule", "compared", "table", "pictures", "mission", "format 1"]
TRAP = "open({!r}, 'w').close()\n"  # a line of code that tells if it was run


def _started(name, folder):
    noise = np.random.default_rng(0).integers(0, 255, (6, 70, 90), np.uint8)
    if name in ("photograph", "pictures"):
        (folder := folder / "pictures").mkdir(exist_ok=True)
        for number, picture in enumerate(noise):
            Image.fromarray(picture).save(folder / f"{number}.png")
    elif name == "table":
        rows = (f"2024-01-{1 + n // 24:02} {n % 24:02}:00,{value}" for n, value in enumerate(noise[0, 0]))
        (folder / "rows.csv").write_text("\n".join(["time,value", *rows]))
    lab, path, settings = {
        "points": ("bank", bundled("patterns") / "drift.csv", {}),
        "photograph": ("bank", folder / "0.png", {}),
        "rule": ("bank", None, {"rule": "som"}),
        "compared": ("bank", None, {"rule": "lasting"}),
        "table": ("series", folder / "rows.csv", {}),
        "pictures": ("anomaly", folder, {}),
    }.get(name, (name, None, SMALL.get(name)))
    return Session(Setup.of(lab, path=path, settings=settings))


def _played(name, folder):
    if name == "mission":
        session = begin(find_mission("first-lesson")).session
        session.do(Command("linger"))
        return session
    session = _started(name, folder)
    session.playhead.memory.paused = True  # so that the clock places no snapshot
    session.advance(6)
    session.as_saved()
    session.note("Why?", "Because.")
    session.sketch.press(0, 1)
    picture = {"picture": frozen(session.sketch.values.copy())}
    commands = [Command("tune", {"noise": 10}), Command("pick", {"by": 1}), Command("show", picture)]
    commands += [Command("compare", {"neurons": 5})] if name == "compared" else []
    commands += [extra.command for extra in session.lab.EXTRAS if not extra.asks][:3]
    for command in commands:
        with suppress(UserError):
            session.do(command)
    session.advance(2)
    return session


@cache
def sample(name, folder):
    """Its members, by their names."""
    if name == "format 1":
        path = FROZEN / "1-pooling-series.sniff"
    else:
        savefile.save(_played(name, folder).as_saved(), path := folder / "sample.sniff")
    with zipfile.ZipFile(path) as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def _spoil_an_array(trial, members, contents):
    """Either wherever it is used, or in one place."""
    found = [(holder, path) for holder, key, path in places(contents) if key == "npy"]
    holder, path = trial.choice(found)
    array, how = spoiled_array(trial, np.load(io.BytesIO(members[f"arrays/{holder['npy']}.npy"])))
    if "data" not in path or trial.random() < 0.2:
        holder["npy"] = "f" * 32
    np.save(file := io.BytesIO(), array)
    members[f"arrays/{holder['npy']}.npy"] = file.getvalue()
    trial.story.append(f"{path} {how}")


def spoiled(trial, members):
    about, contents = (json.loads(members[name]) for name in ("about.json", "session.json"))
    luck, state = trial.random(), contents["snapshots"][-1]["state"]
    if luck < 0.5:
        _spoil_an_array(trial, members, contents)
    elif luck < 0.65:
        part = trial.choice(["data", "data", "settings", "play", "scripts"])
        spoil_tree(trial, contents.get(part) or contents)
    elif luck < 0.75:
        spoil_tree(trial, contents["log"])
    elif luck < 0.95:
        spoil_tree(trial, trial.choice([about, contents, state, state]))
    members |= {"about.json": json.dumps(about).encode(), "session.json": json.dumps(contents).encode()}
    if luck >= 0.95:
        members[name] = spoiled_bytes(trial, members[name := trial.choice(list(members))])
    with zipfile.ZipFile(path := trial.folder / "spoiled.sniff", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def save(trial):
    trial.story.append(name := trial.choice(SAMPLES))
    members, sprung = dict(sample(name, trial.folder)), trial.folder / "sprung"
    if name in ("rule", "model", "mission") and trial.random() < 0.4:  # a stranger's code, and no consent
        contents = json.loads(members["session.json"])
        for script in contents["scripts"].values():
            script["text"] = TRAP.format(str(sprung)) + script["text"]
        members["session.json"] = json.dumps(contents)
    try:
        _use(trial, spoiled(trial, members))
    finally:
        assert not sprung.exists(), "its code was run"


def _use(trial, path):
    savefile.describe(path)
    session = resume(savefile.load(path))
    look_at(trial, session)
    if session.timeline.end.step < 1000:  # a save may ask for any number of steps, and a user can stop them
        with trial.refusable():
            match trial.choice(["replay", "seek", "why", ".png", ".csv", ".npz", "on"]):
                case "replay":
                    session.recompute()
                case "seek":
                    session.seek(session.timeline.moment_at(session.now.step - 1))
                case "why" if session.now.step:
                    list(session.entry.stages(LastStep(session).take()))
                case ending if ending[0] == ".":
                    export(session, trial.folder / f"out{ending}", Figure(size=(80, 24)))
    play_with(trial, session)
    session.as_saved()
