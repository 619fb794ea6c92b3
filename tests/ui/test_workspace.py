"""How the open labs share the memory budget."""

import threading

import numpy as np

from tests import internals

BUDGET = 10 * 2**20


def fill(session):
    """Leave more snapshots than the budget has room for."""
    for _ in range(60):
        session.advance(2)
        session.as_saved()


def weight(session):
    """The bytes in a session's snapshots, each array counted once."""
    values = (value for state in internals.snapshots(session) for value in state.values())
    return sum({id(value): value.nbytes for value in values if isinstance(value, np.ndarray)}.values())


def test_labs_out_of_view_share_a_fifth_of_the_budget_and_can_still_be_rewound():
    bank = internals.start("bank", neurons=2000)
    workspace = internals.workspace(bank, BUDGET)
    fill(bank)
    assert 0.9 * BUDGET < weight(bank) < 1.05 * BUDGET
    expectations = internals.learner(bank).expectations.copy()

    internals.switch(workspace, "stack")
    assert 0.1 * BUDGET < weight(bank) < 0.22 * BUDGET
    internals.switch(workspace, "sheet")
    assert weight(bank) < 0.12 * BUDGET

    assert internals.switch(workspace, "bank") is bank
    fill(bank)
    assert 0.7 * BUDGET < weight(bank) < 0.85 * BUDGET
    bank.seek(bank.timeline.moment_at(120))
    assert (internals.learner(bank).expectations == expectations).all()


async def test_labs_that_are_only_passed_over_are_not_warmed_ahead_of_the_one_in_view(playing, monkeypatch):
    free = threading.Event()
    warmed = []

    def warm_up(lab):
        warmed.append(type(lab).__name__)
        assert free.wait(20)

    async with playing() as user:
        for entry in internals.LABS.values():
            monkeypatch.setattr(entry.lab_class, "warm_up", warm_up)
        for lab in "sheet", "pooling", "anomaly", "model":
            user.app.keyboard.post(user.app.keymap[f"lab_{lab}"])
            await user.until(lambda lab=lab: user.app.tab.name == lab and warmed)
        free.set()
        await user.settle()
        assert warmed == ["SheetLab", "ModelLab"]
        await user.press("4")
        assert warmed[2:] == ["AnomalyLab"]
