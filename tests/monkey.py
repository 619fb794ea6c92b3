"""A seeded monkey at the keyboard: `python -m tests.monkey [EVENTS] [SEED]`."""

import asyncio
import os
import shutil
import sys
import tempfile
from collections import Counter
from math import inf
from pathlib import Path

import numpy as np

from tests import internals
from tests.user import User
from tuisniff.core.errors import UserError
from tuisniff.core.files import bundled, home
from tuisniff.models.custom.files import Script, Scripts
from tuisniff.sessions import savefile, slots
from tuisniff.sessions.autosave import autosaves
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.ui.actions import keymap
from tuisniff.ui.launch import make_app
from tuisniff.ui.tab import labour

# With no "~", and no "/" in a dialog, whatever it types as a file's name stays in the working folder.
SHARED_KEYS = {key for action in keymap({}).shared.values() for key in action.keys}
KEYS = sorted((SHARED_KEYS - {"q", ""}) | set("hjkHMOPSW0789"))
DETOURS = ["E", "o 1", "o 3", "o 5", "J up", "g s"]  # to places that single keys seldom reach
# Each is a command for the shell, which is given the rule's file last.
EDITORS = [
    "true",
    "false",
    "sed -i '$a # a comment'",
    "sed -i '$a this is not Python'",
    "sed -i '/this is not Python/d; /1 \\/ 0/d'",
    "sed -i '/this is not Python/d; /1 \\/ 0/d; s/0\\.1/0.2/'",
    "sed -i '/def learn.*:$/a\\        1 / 0'",
]


async def rampage(events, seed, lab="bank", keys=KEYS):
    """Press, click, drag, resize and edit at random in the working folder, then replay every autosave.

    Return how many events each lab and dialog got.
    """
    rng = np.random.default_rng(seed)
    _leave_a_strangers_saves()
    app = make_app(Session(Setup.of(lab)))
    counts = Counter()
    async with app.run_test(size=(80, 24)) as pilot:
        user = User(pilot)
        for done in range(1, events + 1):
            if done % 1000 == 0:
                print(f"{done:,} events", file=sys.__stderr__, flush=True)
            # For half of the time, the lab works in its thread as a slow one would.
            labour.SLOW_SECONDS = 0 if done // 50 % 2 else inf
            os.environ["VISUAL"] = rng.choice(EDITORS)
            await _act_at_random(user, rng, keys)
            internals.frame(app)
            counts.update([app.tab.name, type(app.screen).__name__])
        while app.in_dialog:
            await user.press("escape")
        app.tab.pace.pause()
    assert not app.workspace.close()
    assert autosaves()
    for path in autosaves():
        _check_replay(path)
    return counts


def _leave_a_strangers_saves():
    """Fill some slots with a session whose rule the monkey must agree to before it runs."""
    text = (bundled("rules") / "kmeans.py").read_text()
    for slot in "135":
        scripts = Scripts(theirs=Script("theirs", f"{text}# {slot}\n", None, trusted=True))
        session = Session(Setup.of("bank", settings={"rule": "theirs"}, scripts=scripts))
        session.advance(20)
        (home() / "saves").mkdir(parents=True, exist_ok=True)
        savefile.save(session.as_saved(), slots.slot(int(slot)))
    shutil.rmtree(home() / "trusted", ignore_errors=True)


def _check_replay(path):
    """An edit of the rule or of the past may leave a future that fails, but nothing may drift."""
    saved = savefile.load(path)
    for script in saved.setup.scripts.values():
        script.trusted = True
    session = Session.resume(saved)
    try:
        session.recompute()
    except UserError:
        assert all(snapshot.moment <= session.now for snapshot in saved.snapshots), path
    assert session.drifts == [], path


async def _act_at_random(user, rng, keys):
    app = user.app
    draw = rng.random()
    if app.in_dialog and (draw < 0.25 or _outside_the_folder(app)):
        await user.press("escape")
    elif type(app.screen).__name__ == "Consent" and draw < 0.6:
        await user.press("Y")
    elif draw > 0.97 and not app.in_dialog:
        await user.press(rng.choice(DETOURS))
    elif draw < 0.85:
        key = rng.choice(keys)
        await user.press("right" if key == "/" and app.in_dialog else key)
    elif draw < 0.95:
        points = rng.integers(1, 4)
        await user.mouse(*rng.integers(0, tuple(app.size), (points, 2)).tolist())
    else:
        await user.pilot.resize_terminal(*rng.integers(1, (200, 60)).tolist())


def _outside_the_folder(app):
    """Whether the file picker has left the working folder."""
    return not getattr(app.screen, "folder", Path.cwd()).is_relative_to(Path.cwd())


if __name__ == "__main__":
    events = int(sys.argv[1]) if len(sys.argv) > 1 else 20_000
    seed = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(TUISNIFF_HOME=str(Path(folder) / "home"))
        counts = asyncio.run(rampage(events, seed))
        print(*(f"{name} {count:,}" for name, count in counts.most_common()), sep=", ")
        print(f"{events:,} events; {len(autosaves())} sessions replay exactly")
