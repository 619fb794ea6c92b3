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
KEYS = sorted(
    {key for action in keymap({}).shared.values() for key in action.keys} - {"q", ""} | set("hjkHMOSW0789")
)


async def rampage(events, seed, lab="bank", keys=KEYS):
    """Press, click, drag and resize at random in the working folder, then replay every autosave.

    Return how many events each lab and dialog got.
    """
    chance, app = np.random.default_rng(seed), make_app(Session(Setup.of(lab)))
    async with app.run_test(size=(80, 24)) as pilot:
        user, met = User(pilot), Counter()
        for event in range(events):
            if event % 1000 == 999:
                print(f"{event + 1:,} events", file=sys.__stderr__, flush=True)
            luck, (width, height) = chance.random(), app.size
            if app.in_dialog and (luck < 0.25 or _outside_the_folder(app)):
                await user.press("escape")
            elif luck < 0.85:
                key = chance.choice(keys)
                await user.press("right" if key == "/" and app.in_dialog else key)
            elif luck < 0.98:
                await user.mouse(*chance.integers(0, (width, height), (chance.integers(1, 4), 2)).tolist())
            else:
                await pilot.resize_terminal(*chance.integers(1, (200, 60)).tolist())
            internals.frame(app)
            met.update([app.tab.name, type(app.screen).__name__])
        while app.in_dialog:
            await user.press("escape")
        app.tab.pause()
    assert not app.workspace.close()
    assert autosaves()
    for path in autosaves():
        assert main(["replay", str(path), "--check"]) == 0
    return met


def _outside_the_folder(app):
    """Whether the file picker has left the working folder."""
    return not getattr(app.screen, "folder", Path.cwd()).is_relative_to(Path.cwd())


if __name__ == "__main__":
    events, seed = map(int, [*sys.argv[1:], *["20000", "0"][len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(TUISNIFF_HOME=str(Path(folder) / "home"), VISUAL="true")
        met = asyncio.run(rampage(events, seed))
        print(*(f"{name} {count:,}" for name, count in met.most_common()), sep=", ")
        print(f"{events:,} events; {len(autosaves())} sessions replay exactly")
