import psutil

from tuisniff.studies.scorecard.tasks import TASKS, score


def workers():
    children = [child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in children if any("LokyProcess" in word for word in child.cmdline())]


async def test_the_card_fills_in_marks_the_rule_in_use_and_stops_when_it_is_closed(playing):
    async with playing(rule="kmeans", far=1) as user:
        await user.press("K")
        assert all(task.asks in user.screen for task in TASKS.values())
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
