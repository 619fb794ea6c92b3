from contextlib import suppress

import psutil
import pytest

from tuisniff.studies.scorecard.bank import SUITE
from tuisniff.studies.scorecard.tasks import score
from tuisniff.ui.dialogs import scorecard


def workers():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):  # it has ended since it was listed
            if child.status() != psutil.STATUS_ZOMBIE and any(
                "LokyProcess" in word for word in child.cmdline()
            ):
                found.append(child)
    return found


async def test_the_card_fills_in_marks_the_rule_in_use_and_stops_when_it_is_closed(playing):
    async with playing(rule="kmeans", far=1) as user:
        await user.press("K")
        assert all(task.asks in user.screen for task in SUITE.tasks.values())
        assert "scoring, 0%" in user.screen
        tuned = user.app.screen.card.entrants[0]
        await user.until(lambda: tuned.scores["rote"])
        assert tuned.scores["rote"][0] == score("kmeans", "rote", far=1) < score("kmeans", "rote")
        await user.until(
            lambda: f"{tuned.score('rote') * 100:.0f}" in user.screen.split("▸kmeans tuned")[1][:7]
        )
        running = workers()
        assert running
        await user.press("escape")
        await user.until(lambda: not any(worker.is_running() for worker in running))
        await user.press("K")
        assert user.app.screen.card.entrants[0].scores["rote"]
        await user.press("escape")
        await user.until(lambda: not workers())


@pytest.mark.parametrize(
    ("lab", "ignored", "tuning", "words"),
    [
        ("pooling", {"dwell": 2, "hold_decay": 0.5}, {"union_fall": 2, "layers": 3}, "▸union tuned"),
        ("sheet", {"noise": 10}, {"suppression": 0.3}, "(no rivals)"),
        ("stack", {"moments": 3}, {}, "▸lasting  "),
    ],
)
async def test_each_lab_enters_its_rule_with_the_tuning_that_its_tasks_leave_free(
    playing, monkeypatch, lab, ignored, tuning, words
):
    async def idle(card, changed):
        pass

    monkeypatch.setattr(scorecard, "fill", idle)
    async with playing(lab=lab, **ignored, **tuning) as user:
        await user.press("K")
        card = user.app.screen.card
        assert card.entrants[0].settings == tuning
        assert words in user.screen
        assert all(entrant.label in user.screen for entrant in card.entrants)
        assert all(task.asks in user.screen for task in card.tasks.values())


async def test_a_lab_with_no_tasks_says_so(playing):
    async with playing(lab="model") as user:
        await user.press("K")
        assert not user.app.in_dialog
        assert "model lab has no scorecard" in user.screen
