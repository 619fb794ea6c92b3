"""Every tour is played by its own keys, and what it says is checked against the lab."""

import textwrap
from copy import copy
from math import inf
from pathlib import Path

import numpy as np
import pytest

from tests.terminal import Terminal
from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.view import Look
from tuisniff.labs import LABS
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.studies.tours import Tour
from tuisniff.ui import welcome


@pytest.mark.parametrize("lab", [*LABS, "reading"])
async def test_a_tour_is_true_reveals_its_panes_asks_for_a_guess_and_ends_in_the_sandbox(playing, lab):
    setup = Setup.of("pooling", path=Path("tune")) if lab == "reading" else Setup.of(lab)
    async with playing(Session(setup)) as user:
        assert "one-minute tour" in user.screen
        await user.press("enter")
        tab = user.app.tab
        tour = user.app.tab.touring.tour
        seconds = 0
        choices = []
        panes = {pane.name for pane, _ in tab.session.sides.board.paint(Canvas(80, 20), Look(calm=True))}
        assert not all(map(tour.shows, panes))
        for stop in tour.stops:
            assert tour.stop is stop
            assert set(stop.reveal) <= {"*", *panes}
            for condition in stop.when:
                assert not condition.shortfall(
                    tab.session.entry.read_fact(tab.lab, condition.fact, condition.of)
                )
            lines = textwrap.wrap(user.app.keymap.spell(tour.words(tab.lab.measures()), tab), 78)
            assert len(lines) <= 2
            if stop.answer:  # a wrong guess is told the right one, which must fit too
                mistaken = copy(tour)
                mistaken.guessed = 0
                correction = mistaken.words(tab.lab.measures())
                assert correction.startswith(f"No, in fact: {choices[stop.answer - 1]}. ")
                assert len(textwrap.wrap(correction, 78)) <= 2
            choices = stop.guess or choices
            assert all(words in user.screen for words in (*lines, *stop.guess))
            keys = {action.name: action.keys[0] for action in user.app.keymap.everything(tab)}
            for name in stop.press or ["tour_guess_1" if stop.guess else "tour_on"]:
                await user.press(keys[name] + (" escape" if name == "why" else ""))
                tab.pace.speed = inf if tab.pace.running else tab.pace.speed
                await user.until(lambda: not tab.pace.running)
            seconds += stop.steps / (stop.speed or tab.lab.SPEED)
        assert all(map(tour.shows, panes))
        assert sum(bool(stop.guess) for stop in tour.stops) == sum(stop.answer > 0 for stop in tour.stops) > 0
        assert (tab.touring.tour, seconds < 30) == (None, True)


def test_the_tours_are_one_route_that_starts_each_with_a_question():
    route = ["bank", "stack", "pooling", "series", "sheet", "anomaly", "layers", "features", "model"]
    keys = [*(LABS[lab].key for lab in route[1:]), "g"]
    for lab, key in zip(route, keys, strict=True):
        first, *_, last = Tour(lab).stops
        assert ("?" in first.say, f"‹{key}›" in last.say, "‹V›" in last.say) == (True, True, True), lab
    assert set(route) == set(LABS)


async def test_a_tour_takes_only_its_own_keys_hides_later_panes_and_is_left_with_one_key(playing):
    async with playing() as user:
        await user.press("enter b l 2 space")
        assert (user.session.entry.name, user.session.timeline.log) == ("bank", [])
        assert ("Input" in user.screen, "Neurons" in user.screen) == (True, False)
        await user.press("escape l")
        assert ("Neurons" in user.screen, user.lab.step) == (True, 1)
    async with playing() as user:
        await user.press("escape")
        assert "one-minute tour" not in user.screen
        assert all(words in user.screen for words in ("g missions", "enter tour"))


async def test_a_tour_counts_down_a_key_that_is_to_be_pressed_several_times(playing):
    async with playing(lab="pooling") as user:
        await user.press("enter")
        assert "Press  .  3 times" in user.screen
        await user.press(".")
        assert "Press  .  2 times" in user.screen


async def test_a_key_that_a_tours_last_words_name_ends_it_and_acts(playing):
    async with playing() as user:
        await user.press("enter")
        user.app.tab.touring.tour.place = len(user.app.tab.touring.tour.stops) - 1
        await user.press("l")
        assert (user.app.tab.touring.tour, user.lab.step) == (None, 1)


def test_the_welcome_is_a_bank_that_really_learns_the_name(monkeypatch):
    now = [1.0]
    monkeypatch.setattr(welcome, "perf_counter", lambda: now[0])
    greeting = welcome.Welcome()
    assert greeting.learn()
    assert (np.sign(greeting.tiles) == welcome.PATTERNS).mean() < 0.7
    now[0] += welcome.SECONDS
    assert not greeting.learn()
    assert np.array_equal(np.sign(greeting.tiles), welcome.PATTERNS)


def test_the_first_screen_of_all_offers_the_ways_in_and_any_key_goes_to_the_lab():
    with Terminal(newcomer=True) as terminal:
        for words in "take the one-minute tour", "play the missions", "step 0", "400 noisy pictures":
            terminal.shows(words)
        terminal.send("l")
        terminal.shows("Neurons 1 of 26")
