import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuisniff import SeriesDetector
from tuisniff.core.errors import UserError
from tuisniff.core.state import digest, freeze
from tuisniff.models.series import LAYERS

HOUR = 3600
DAY = 86_400
UNEVEN = [1999, 3099, 3776, 5229, 6010, 7899, 8649, 10_403, 11_499]  # rows


def daily(rows, step=HOUR, seed=0):
    """A daily swing from 60 to 140, with noise of 3."""
    seconds = np.arange(rows) * step
    noise = np.random.default_rng(seed).normal(0, 3, rows)
    times = np.datetime64("2024-01-01", "ms") + (seconds * 1000).astype(int)
    return 100 + 40 * np.sin(2 * np.pi * seconds / DAY) + noise, times


def alarms(values, times=None, after=0, **settings):
    rows = np.flatnonzero(SeriesDetector(**settings).ponder(values, times).alarm)
    return rows[rows >= after].tolist()


def eventful():
    values, times = daily(1500)
    values[600:603] += 90
    values[800:830] = np.nan
    values[1100:1120] = 0
    times[900:905] = np.datetime64("NaT")
    times[1000:] += np.timedelta64(50, "h")
    return values, times


def same(one, other):
    return all(np.array_equal(a, b, equal_nan=True) for a, b in zip(one, other, strict=True))


@settings(max_examples=15, deadline=None)
@given(st.lists(st.integers(0, 1500), max_size=6))
def test_batches_change_nothing(cuts):
    values, times = eventful()
    whole = SeriesDetector()
    parts = SeriesDetector()
    found = map(parts.ponder, np.split(values, sorted(cuts)), np.split(times, sorted(cuts)))
    assert same(map(np.concatenate, zip(*found, strict=True)), whole.ponder(values, times))
    assert digest(whole.state()) == digest(parts.state())


def test_a_row_at_a_time_gives_the_same_so_nothing_looks_ahead():
    values, times = eventful()
    rows = list(map(SeriesDetector().ponder, values.tolist(), times))
    assert np.ndim(rows[0].level) == 0
    assert same(map(np.array, zip(*rows, strict=True)), SeriesDetector().ponder(values, times))


def test_a_restored_detector_carries_on_alike_and_its_state_never_grows():
    values, times = eventful()
    first = SeriesDetector()
    second = SeriesDetector()
    size = sum(array.nbytes for array in first.state().values())
    first.ponder(values[:700], times[:700])
    second.restore(freeze(first.state(), {}))
    assert same(first.ponder(values[700:], times[700:]), second.ponder(values[700:], times[700:]))
    assert sum(array.nbytes for array in first.state().values()) == size < 50_000


@pytest.mark.parametrize("damage", [np.nan, -5, 1e30, 0.5])
def test_damaged_counts_are_refused(damage):
    detector = SeriesDetector()
    detector.restore(detector.state() | {"numbers": np.full_like(detector.numbers, damage)})
    with pytest.raises(UserError, match="saved"):
        detector.check()


def test_responding_leaves_no_trace_and_brainwashing_none_either():
    values, times = eventful()
    detector = SeriesDetector()
    detector.ponder(values[:500], times[:500])
    before = digest(detector.state())
    response = detector.respond(values[500:], times[500:])
    assert digest(detector.state()) == before
    assert same(response, detector.ponder(values[500:], times[500:]))
    detector.brainwash()
    assert digest(detector.state()) == digest(SeriesDetector().state())


def test_building_one_does_not_import_numba():
    code = "import sys, tuisniff; tuisniff.SeriesDetector().state(); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("step", [0.01, 1, 300, HOUR, DAY])
def test_at_any_step_it_is_quiet_until_a_spike(step):
    values, times = daily(4000, step)
    values[3500] += 150
    raised = alarms(values, times, after=500)
    assert 3500 in raised
    assert len(raised) <= 4


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize(
    ("layer", "change"),
    [
        ("value", lambda x: x + 150),
        ("residual", lambda x: 200 - x),  # inside the usual range, but at the wrong hours
        ("roughness", lambda x: x + np.resize([15, -15], len(x))),
        ("stillness", lambda x: np.full(len(x), x[0])),
    ],
)
def test_each_kind_of_incident_bursts_its_layer(layer, change, timed):
    values, times = daily(4000, 300)
    values[3200:3240] = change(values[3200:3240])
    found = SeriesDetector().ponder(values, times if timed else None)
    assert found.alarm[3200:3240].any()
    assert not found.alarm[1000:3200].any()
    surprise = found.surprise[:, list(LAYERS).index(layer)]
    assert surprise[3200:3240].sum() > max(0.5, surprise[2200:3200].sum())


@pytest.mark.parametrize("wild", [1e6, -9999, 1e308, -np.inf])
@pytest.mark.parametrize("rows", [np.s_[:1], np.s_[500:505], np.s_[300:600], np.s_[7::13]])
def test_wild_values_do_not_hide_a_later_outage(wild, rows):
    values, times = daily(1500)
    values[rows] = wild
    values[1001:1025] = 0
    found = SeriesDetector().ponder(values, times)
    assert found.alarm[1001:1025].any()
    assert found.alarm.sum() <= 6
    assert np.isfinite(found.level).all()


@pytest.mark.parametrize("wild", [1e6, 1e308, np.inf])
def test_a_wild_value_is_itself_an_incident(wild):
    values, times = daily(1500)
    values[1012:1017] = wild
    assert alarms(values, times, after=500) == [1012]


@settings(max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.floats(), st.integers(-(2**63), 2**63 - 1), st.integers(1, 40)), max_size=30))
def test_any_rows_at_all_give_finite_levels(runs):
    repeats = np.array([run[2] for run in runs], int)
    values = np.repeat([run[0] for run in runs], repeats)
    times = np.repeat(np.array([run[1] for run in runs], "datetime64[us]"), repeats)
    detector = SeriesDetector()
    assert np.isfinite(detector.ponder(values, times).level).all()
    detector.check()


@pytest.mark.parametrize("step", [300, HOUR])
def test_gaps_are_no_incidents(step):
    values, times = daily(4000, step)
    values[3800] += 100
    kept = np.ones(4000, bool)
    kept[1500:1637] = kept[2500:2503] = kept[3000:3400] = False
    assert alarms(np.where(kept, values, np.nan), times, after=1000) == [3800]
    assert alarms(np.where(kept, values, np.nan), after=1000) == [3800]
    assert np.flatnonzero(kept)[alarms(values[kept], times[kept], after=1000)].tolist() == [3800]


def test_a_missing_time_is_the_next_step():
    values, times = daily(1000)
    holed = times.copy()
    holed[50::7] = np.datetime64("NaT")
    assert same(SeriesDetector().ponder(values, holed), SeriesDetector().ponder(values, times))


@pytest.mark.parametrize("order", ["uneven", "repeated", "backwards"])
def test_untidy_times_do_no_harm(order):
    values, times = daily(4000, 300)
    rows = {
        "uneven": np.flatnonzero(np.random.default_rng(1).random(4000) < 0.6),
        "repeated": np.arange(4000) // 2,
        "backwards": np.arange(4000)[::-1],
    }[order]
    values, times = values[rows], times[rows]
    values[2200:2203] += 100
    assert alarms(values, times, after=1500) == [2200]


def test_a_short_series_of_days():
    values, times = daily(120, DAY)
    values[np.arange(120) % 7 > 4] -= 30
    values[45] += 60
    values[90] -= 25
    assert alarms(values, times) == [45, 90]


def test_an_odd_weekend_is_not_excused_as_routine():
    values, times = daily(400, DAY)
    values[np.arange(400) % 7 > 4] -= 45
    values[355] -= 18  # a Saturday
    assert 355 in alarms(values, times)


def test_a_constant_or_a_steady_rise_is_quiet_until_it_changes():
    values = np.full(3000, 0.1)
    values[2000] = 0.2
    assert alarms(values) == [2000]
    assert alarms(np.arange(3000) * 0.1) == alarms(np.zeros(3000)) == []


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (-1, 0), (1, 1e9)])
def test_units_do_not_matter(scale, offset):
    values, times = eventful()
    assert alarms(values * scale + offset, times) == alarms(values, times) != []


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("step", [10, 300, HOUR])
@pytest.mark.parametrize(("value", "rows"), [(1000, 1), (300, 1), (1e6, 1), (1000, 12), (-20, 1), (-20, 5)])
def test_spikes_and_dips_at_uneven_times_raise_an_alarm_every_time(value, rows, step, timed):
    values, times = daily(12_000, step)
    values[np.add.outer(UNEVEN, range(rows))] = value
    raised = alarms(values, times if timed else None, after=1500)
    assert set(UNEVEN) <= set(raised)
    assert len(raised) <= len(UNEVEN) + 2


def test_without_the_schedule_they_soon_pass_for_routine():
    values, times = daily(12_000, 300)
    values[UNEVEN] = 1000
    assert len(alarms(values, times, after=1500, schedule=False)) < 4


def test_a_spike_just_after_a_gap_raises_an_alarm():
    values, times = daily(12_000, 300)
    values[UNEVEN] = 1000
    values[np.subtract.outer(UNEVEN, range(1, 20))] = np.nan
    assert alarms(values, times, after=1500) == UNEVEN


def test_huge_spikes_do_not_hide_large_ones():
    values, times = daily(12_000, 300)
    starts = 1000 + np.random.default_rng(1).integers(150, 250, 40).cumsum()
    values[starts] = np.resize([10_000, 1000, 400], 40)
    assert alarms(values, times, after=1000) == starts.tolist()


def test_a_bursty_series_raises_few_alarms_until_a_burst_is_far_larger():
    chance = np.random.default_rng(0)
    values, times = daily(6000, 300)
    bursts = np.flatnonzero(chance.random(6000) < 0.025)
    values[bursts] += 10 ** chance.uniform(3, 4.5, len(bursts))
    values[5500] = 1e6
    raised = alarms(values, times, after=2000)
    assert 5500 in raised
    assert len(raised) < 10


@pytest.mark.parametrize(("step", "timed"), [(HOUR, True), (300, True), (300, False)])
@pytest.mark.parametrize("interval", [DAY, 7 * DAY])
@pytest.mark.parametrize("value", [1000, -20])
def test_a_job_becomes_routine_at_its_own_time_only(value, interval, step, timed):
    period = interval // step
    values, times = daily(20 * period, step)
    values[period // 3 :: period] = value
    stray = 17 * period + period * 3 // 4
    values[stray] = value
    assert alarms(values, times if timed else None, after=3 * period) == [stray]


def test_a_weekly_job_that_straddles_two_hours_becomes_routine():
    week = 7 * DAY // 300
    values, times = daily(14 * week, 300)
    values[np.add.outer(np.arange(14) * week + 605, range(12))] = 1000
    assert alarms(values, times, after=3 * week) == []


def test_a_job_may_start_a_little_late_but_not_run_wild():
    values, times = daily(20 * 288, 300)
    starts = np.arange(20) * 288 + 150 + np.random.default_rng(0).integers(0, 4, 20)
    values[starts] = 1000
    values[starts[15]] = 10_000
    assert alarms(values, times, after=4 * 288) == [starts[15]]


def test_an_even_interval_that_keeps_no_time_of_day_is_not_routine():
    values, times = daily(6000, 300)
    starts = list(range(1000, 6000, 31 * 12))
    values[starts] = 1000
    assert alarms(values, times, after=900) == starts


def test_a_state_from_before_the_schedule_restores():
    values, times = daily(12_000, 300)
    values[UNEVEN] = 1000
    former = SeriesDetector(schedule=False)
    former.ponder(values[:2500], times[:2500])
    assert set(former.state()) == {"numbers", "history", "steps", "mismatch", "hours", "columns", "usual"}
    detector = SeriesDetector()
    detector.restore(freeze(former.state(), {}))
    detector.check()
    found = detector.ponder(values[2500:], times[2500:])
    assert (2500 + np.flatnonzero(found.alarm)).tolist() == UNEVEN[1:]


def test_a_nightly_job_and_the_weekend_become_routine():
    values, times = daily(6000, 300)
    values[100::288] += 200
    assert alarms(values, times, after=900) == []
    values, times = daily(3000)
    values[np.arange(3000) // 24 % 7 > 4] *= 0.3
    assert alarms(values, times, after=400) == []


def test_plain_incidents_close_together_each_raise_an_alarm():
    values, times = daily(5000)
    values[4000:4003] += 100
    values[4060:4075] = 0
    assert alarms(values, times, after=3900) == [4000, 4060]


def test_sensitivity_moves_only_the_threshold():
    values = np.random.default_rng(0).standard_t(4, 20_000)
    found = [SeriesDetector(sensitivity=s).ponder(values) for s in (0.25, 0.5, 1, 2, 4)]
    assert (np.diff([each.alarm.sum() for each in found]) > 0).all()
    assert all(np.array_equal(each.level, found[0].level) for each in found)
    assert found[3].level[found[3].alarm].min() >= 0.5


def test_it_shows_what_it_expected_and_what_it_knows():
    values, _ = daily(2000)
    detector = SeriesDetector()
    found = detector.ponder(values)
    assert detector.period % 24 == 0
    assert np.abs(found.expected - values)[500:].mean() < 4
    assert np.array_equal(found.measured[20:, 0], values[20:])
    low, high = detector.stretches("value").T
    assert ((low <= values[20:, None]) & (values[20:, None] <= high)).any(1).all()


@pytest.mark.parametrize(
    ("values", "times", "words"),
    [
        (["a"], None, "numbers"),
        ([[1, 2]], None, "shape"),
        ([1, 2], [1, 2], "datetime64"),
        ([1, 2], ["2024-01-01"], "one time for each"),
        ([1], ["soon"], "cannot be read"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(values, times, words):
    detector = SeriesDetector()
    with pytest.raises(UserError, match=words):
        detector.ponder(values, times)
    assert digest(detector.state()) == digest(SeriesDetector().state())
