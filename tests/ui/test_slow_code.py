"""While a user's code holds the lab, keys are answered, and the history is what it would have been."""

import threading

import pytest

from tests.internals import do
from tuisniff.models.custom.files import Script, Scripts
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup

RULE = """
import threading
from tuisniff import Rule

class Held(Rule):
    def reset(self, neurons, inputs, rng):
        self.expectations = rng.uniform(-0.1, 0.1, (neurons, inputs))

    def shout(self, x):
        return self.expectations @ x

    def learn(self, x, winner, rng):
        if threading.current_thread().name.startswith("lab"):
            threading.gate.acquire(timeout=20)  # or a failed test would never end
        self.expectations[winner] += 0.1 * (x - self.expectations[winner])
"""


def start():
    scripts = Scripts(held=Script("held", RULE, None, trusted=True))
    return Session(Setup.of("bank", settings={"rule": "held"}, scripts=scripts))


@pytest.fixture
def gate(monkeypatch):
    """Each step in the lab's thread waits to be let through."""
    gate = threading.Semaphore(0)
    monkeypatch.setattr(threading, "gate", gate, raising=False)
    monkeypatch.setattr("tuisniff.ui.tab.labour.SLOW_SECONDS", -1)
    yield gate
    gate.release(1000)


async def held_in_a_step(user):
    await user.press("space")
    labour = user.app.tab.labour
    await user.until(lambda: labour.busy and threading.gate._cond._waiters)
    return user.session.now.step


async def test_a_setting_shows_at_once_and_takes_effect_after_the_step_in_hand(playing, gate):
    async with playing(start()) as user:
        step = await held_in_a_step(user)
        await user.press("n n")
        assert ("noise 10%" in user.screen, user.lab.settings["noise"]) == (True, 0)
        await user.press("?")
        assert "Bank lab" in user.screen
        user.app.tab.pace.pause()
        gate.release(1000)
        await user.press("escape")

        plain = start()
        plain.advance(user.session.now.step)
        do(plain, "tune", noise=10)
        assert user.session.now.step > step
        assert user.session.sides.digest() == plain.sides.digest()


async def test_an_action_that_needs_the_lab_waits_for_it(playing, gate):
    async with playing(start()) as user:
        await held_in_a_step(user)
        user.app.keyboard.post(user.app.keymap["brainwash"])
        await user.until(lambda: user.app.tab.labour.is_awaited)
        assert user.session.timeline.log == []
        gate.release(1000)
        await user.until(lambda: user.session.timeline.log)
        await user.press("space")
        digest = user.session.sides.digest()
        user.session.recompute()
        assert user.session.sides.digest() == digest
