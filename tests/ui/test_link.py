"""Pacing, against a modelled link and a made-up clock."""

from math import inf

import pytest

from tuisniff.ui.terminal.link import FALLBACK_RATE, Link


def flood(link, rate, round_trip, answers=True, slowing=1):
    """Send all that is allowed for 20 s. Return the longest wait once settled, and the share used."""
    free_at = 0
    replies = []
    waits = []
    sent = 0
    for tick in range(2000):
        now = tick / 100
        rate /= slowing if tick == 500 else 1
        while replies and replies[0] <= now:
            replies.pop(0)
            link.answered(now)
        size = min(link.allowance(now), 50_000)
        if size > 900:
            before, after = link.sending(int(size), now)
            start = max(free_at, now)
            free_at = start + size / rate
            replies += [
                at + round_trip for at, query in [(start, before), (free_at, after)] if query and answers
            ]
            if now > 10:
                waits.append(free_at - now)
                sent += size
    return max(waits), sent / 10 / rate


@pytest.mark.parametrize("rate", [10e3, 30e3, 300e3, 3e6])
@pytest.mark.parametrize("round_trip", [0.001, 0.08, 0.3])
def test_a_measured_link_is_kept_busy_with_a_short_queue(rate, round_trip):
    wait, used = flood(Link(None, True, 0), rate, round_trip)
    assert wait < 0.4
    assert used > 0.7


def test_it_follows_a_link_that_slows_down():
    assert flood(Link(None, True, 0), 300e3, 0.08, slowing=10)[0] < 0.4


@pytest.mark.parametrize(("measurable", "answers"), [(False, True), (True, False)])
def test_a_link_that_cannot_be_measured_gets_a_modest_rate(measurable, answers):
    wait, used = flood(Link(None, measurable, 0), 30e3, 0.08, answers)
    assert wait < 0.3
    assert used == pytest.approx(FALLBACK_RATE / 30e3, 0.05)


def test_a_chosen_bandwidth_is_kept_to():
    assert flood(Link(5e3, True, 0), 1e6, 0)[1] == pytest.approx(0.005, 0.05)
    assert Link(inf, True, 0).allowance(0) == inf
