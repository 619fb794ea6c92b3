"""However often a rule is edited, memory keeps within its budget, and the disk holds one autosave."""

import gc
import weakref

import pytest

from tuisniff.cli.starting import start
from tuisniff.sessions import autosave, savefile
from tuisniff.sessions.timeline import weigh

EDITS = 12


@pytest.fixture(autouse=True)
def no_collector():
    """Large arrays do not set it off, so nothing may have to wait for it."""
    gc.disable()
    yield
    gc.enable()


async def test_many_edits_keep_one_learner_and_one_autosave_and_can_all_be_undone(playing, write, home):
    write()
    session = start("mine.py", None, None, None, ["neurons=500"])
    session.advance(20)
    async with playing(session) as user:
        workspace = user.app.workspace
        workspace.budget = 1_000_000  # for about ten states
        sessions, learners, digests = [], [], []
        for edit in range(EDITS):
            sessions.append(user.session)
            learners.append(weakref.ref(user.lab.learner))
            digests.append(user.session.sides.digest())
            write("param(0.1", f"param({0.2 + edit / 100}")
            await user.perform("reload")
            assert "step 20 " in user.screen
            workspace.flush()
        assert not any(learner() for learner in learners[1:])
        assert weigh(s for earlier in sessions for s in earlier.timeline.snapshots) <= workspace.budget / 4

        (path,) = autosave.autosaves()
        assert savefile.load(path).setup.scripts["mine"].text == user.lab.script.text
        texts = {file.read_text() for file in path.with_suffix(".versions").iterdir()}
        assert texts == {earlier.sides.setup.scripts["mine"].text for earlier in sessions}

        last = user.session.sides.digest()
        for expected in reversed(digests):
            await user.press("z")
            assert user.session.sides.digest() == expected
        await user.press("Z " * EDITS)
        assert user.session.sides.digest() == last
