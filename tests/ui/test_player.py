"""The player's pace, on a clock that the test moves."""

from math import inf

import pytest

from tests import internals


class Clock:
    def __init__(self):
        self.now = 1000.0
        self.tick = 0.0

    def __call__(self):
        self.now += self.tick
        return self.now

    async def play(self, user, seconds):
        """Give the player its turns and its sleeps. Return the steps and the seconds taken."""
        began = self.now
        step = user.session.now.step
        while (pause := await internals.take_turn(user.app)) < inf and self.now < began + seconds:
            self.now = min(self.now + max(pause, 0.01), began + seconds)
        return user.session.now.step - step, self.now - began


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    internals.set_clock(monkeypatch, clock)
    return clock


def recorded(steps, *changes):
    session = internals.start("bank")
    for step in changes:
        session.advance(step - session.now.step)
        internals.do(session, "tune", noise=step % 100)
    session.advance(steps - session.now.step)
    return session


async def test_each_speed_takes_the_steps_a_second_that_the_status_line_says(playing, clock):
    async with playing() as user:
        await user.press("- - - - space")
        for speed in 1, 2, 5, 10, 20, 50, 100, 300, 1000, 3000, 10_000:
            await clock.play(user, 0)
            assert (await clock.play(user, 2))[0] == pytest.approx(2 * speed, abs=1)
            assert f" {speed:,}/s".replace("10,000", "10k") in user.screen
            await user.press("+")


async def test_a_paused_lab_takes_no_step_and_owes_none(playing, clock):
    async with playing() as user:
        await user.press("space")
        await clock.play(user, 1)
        await user.press("space")
        step = user.session.now.step
        clock.now += 60
        assert (await clock.play(user, 1))[0] == 0
        await user.press("space")
        await clock.play(user, 1)
        assert user.session.now.step - step == pytest.approx(21, abs=1)


async def test_steps_that_a_stall_cost_are_not_made_up_for(playing, clock):
    async with playing() as user:
        await user.press("space")
        await clock.play(user, 1)
        clock.now += 60
        assert 20 <= (await clock.play(user, 1))[0] <= 26


async def test_flat_out_it_still_looks_up_for_keys_within_a_hundredth_of_a_second(playing, clock):
    async with playing() as user:
        await user.press("+ " * 8)
        clock.tick = 0.002
        await user.press("space")
        began = clock.now
        step = user.session.now.step
        assert await internals.take_turn(user.app) == 0
        assert user.session.now.step > step
        assert clock.now - began <= 0.01 + 2 * clock.tick


@pytest.mark.parametrize(("steps", "seconds"), [(100, 5), (3000, 30), (30_000, 30)])
async def test_a_replay_runs_at_the_slowest_speed_that_fits_forty_seconds(playing, clock, steps, seconds):
    async with playing(recorded(steps), film=True) as user:
        assert (await clock.play(user, 100))[1] == pytest.approx(seconds, rel=0.02)
        assert user.session.now.step == steps
        assert "The replay has ended" in user.screen


async def test_a_replay_waits_on_each_change_for_long_enough_to_read_it(playing, clock):
    async with playing(recorded(100, 40, 60), film=True) as user:
        await clock.play(user, 2.1)
        assert user.session.now.step == 40
        assert "▸ Set noise 40%" in user.screen
        assert (await clock.play(user, 0.4))[0] == 0
        assert (await clock.play(user, 100))[1] == pytest.approx(5 + 2 * 0.6 - 2.5, abs=0.15)
