"""Measuring can be slow, as on a user's pictures, and keys must not wait for it."""

import re
import threading

import numpy as np
import pytest
from PIL import Image
from textual import events

from tuisniff.labs.anomaly import evaluation, texture_cache
from tuisniff.labs.pooling.controls import UntrainedControl
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup


@pytest.fixture
def good(tmp_path):
    chance = np.random.default_rng(0)
    cloth = 120 + 60 * np.sin(np.indices((32, 32))[1] / 2)
    (tmp_path / "good").mkdir()
    for number in range(12):
        Image.fromarray(np.uint8(cloth + chance.normal(0, 5, cloth.shape))).save(
            tmp_path / f"good/{number}.png"
        )
    return tmp_path / "good"


def test_the_next_evaluation_is_the_first_that_is_then_the_last():
    evaluations = np.unique([evaluation.last_evaluation(steps) for steps in range(6000)])
    assert [evaluation.next_evaluation(steps) for steps in range(5000)] == [
        evaluations[evaluations > steps][0] for steps in range(5000)
    ]


async def test_keys_act_while_an_evaluation_is_stuck_and_the_run_comes_out_the_same(
    playing, good, monkeypatch
):
    free = threading.Event()
    evaluate = texture_cache.TextureCache._evaluate
    threads = set()

    def stuck(*arguments):
        threads.add(threading.current_thread())
        assert free.wait(20)
        return evaluate(*arguments)

    monkeypatch.setattr(texture_cache.TextureCache, "_evaluate", stuck)
    free.set()
    session = Session(Setup.of("anomaly", path=good))
    async with playing(session) as user:
        await user.press(". . .")
        board = user.screen.split("\n")[1:10]
        free.clear()
        threads.clear()
        for _ in range(2):
            user.app.keyboard.post(user.app.keymap["noise"])
        await user.until(lambda: threads and "noise 10%" in user.screen)
        assert user.screen.split("\n")[1:10] == board
        user.app.say("")
        assert "Measuring…" in user.screen
        free.set()
        await user.press("space")
        await user.until(lambda: session.now.step >= 12)
        await user.press("space")
        assert "Measuring…" not in user.screen
    assert threading.main_thread() not in threads

    seen = session.sides.digest(), session.lab.measures(), session.lab.curves.values.tolist()
    session.recompute()
    assert (session.sides.digest(), session.lab.measures(), session.lab.curves.values.tolist()) == seen


async def test_a_tuned_value_shows_while_the_lab_is_measured_for_it(playing, monkeypatch):
    free = threading.Event()
    score = UntrainedControl._score

    def stuck(control):
        assert free.wait(20)
        return score(control)

    async with playing(Session(Setup.of("pooling"))) as user:
        await user.press("t down down down")
        monkeypatch.setattr(UntrainedControl, "_score", stuck)
        user.app.keyboard.post(events.Key("right", None))
        await user.until(lambda: "Measuring…" in user.screen)
        shown = user.screen
        free.set()
    assert re.search(r"dwell +2", shown)
