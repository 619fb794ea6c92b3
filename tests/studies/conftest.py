import pytest

from tuisniff.labkit.curves import Curves
from tuisniff.sessions.memory import SnapshotBudget


@pytest.fixture
def unwatched(monkeypatch):
    """No curves are sampled and no snapshots taken. They cost more than the steps, and decide no outcome."""
    monkeypatch.setattr(Curves, "next_due", lambda *_: 2**62)
    monkeypatch.setattr(SnapshotBudget, "due", lambda *_: False)
