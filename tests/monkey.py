"""A seeded monkey at the keyboard: `python -m tests.monkey [EVENTS] [SEED]`."""

import asyncio
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from tests import internals
from tests.user import User
from tuisniff.cli import main
from tuisniff.sessions.autosave import autosaves
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.ui.actions import keymap
from tuisniff.ui.launch import make_app

# With no "~", and no "/" in a dialog, whatever it types as a file's name stays in the working folder.
SHARED_KEYS = {key for action in keymap({}).shared.values() for key in action.keys}
KEYS = sorted((SHARED_KEYS - {"q", ""}) | set("hjkHMOPSW0789"))


async def rampage(events, seed, lab="bank", keys=KEYS):
    """Press, click, drag and resize at random in the working folder, then replay every autosave.

    Return how many events each lab and dialog got.
    """
    rng = np.random.default_rng(seed)
    app = make_app(Session(Setup.of(lab)))
    counts = Counter()
    async with app.run_test(size=(80, 24)) as pilot:
        user = User(pilot)
        for done in range(1, events + 1):
            if done % 1000 == 0:
                print(f"{done:,} events", file=sys.__stderr__, flush=True)
            await _act_at_random(user, rng, keys)
            internals.frame(app)
            counts.update([app.tab.name, type(app.screen).__name__])
        while app.in_dialog:
            await user.press("escape")
        app.tab.pace.pause()
    assert not app.workspace.close()
    assert autosaves()
    for path in autosaves():
        assert main(["replay", str(path), "--check"]) == 0
    return counts


async def _act_at_random(user, rng, keys):
    app = user.app
    draw = rng.random()
    if app.in_dialog and (draw < 0.25 or _outside_the_folder(app)):
        await user.press("escape")
    elif draw < 0.85:
        key = rng.choice(keys)
        await user.press("right" if key == "/" and app.in_dialog else key)
    elif draw < 0.98:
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
        os.environ.update(TUISNIFF_HOME=str(Path(folder) / "home"), VISUAL="true")
        counts = asyncio.run(rampage(events, seed))
        print(*(f"{name} {count:,}" for name, count in counts.most_common()), sep=", ")
        print(f"{events:,} events; {len(autosaves())} sessions replay exactly")
