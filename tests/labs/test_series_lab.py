import csv

import numpy as np
import pytest

from tests.internals import do, start
from tests.pictures.reading import look_at
from tests.why.asking import Answer
from tuisniff import SeriesDetector
from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.labkit.view import Look
from tuisniff.labs.series import chart, record
from tuisniff.models.series import LAYERS
from tuisniff.sessions.last_step import LastStep
from tuisniff.stimuli.series.shop import INCIDENTS, ROWS, shop
from tuisniff.studies.export import export


def alarm_rows(session):
    return [row for row, _ in session.lab.alarms()]


def table_of(tmp_path, values):
    path = tmp_path / "mine.csv"
    path.write_text("load\n" + "".join(f"{value}\n" for value in values))
    return path


def test_it_finds_each_incident_of_the_built_in_series_and_the_first_weekend():
    session = start("series")
    session.advance(ROWS)
    spans = [(5 * 24, 48), *INCIDENTS.values()]
    assert len(alarm_rows(session)) == len(spans)
    assert all(
        first <= row < first + rows for row, (first, rows) in zip(alarm_rows(session), spans, strict=True)
    )


@pytest.mark.parametrize(("incident", "within"), [("spike", 1), ("dropout", 3), ("drift", 72)])
def test_an_injected_incident_raises_an_alarm(incident, within):
    session = start("series")
    session.advance(850)
    do(session, "inject", incident=incident)
    session.advance(100)
    assert 850 <= alarm_rows(session)[2] < 850 + within
    assert np.array_equal(session.lab.record.read(930, 950).value[:, 0], shop(0).values[930:950])


def test_a_drawing_takes_the_place_of_the_next_rows_and_tracing_stays_near_them():
    session = start("series")
    session.advance(850)
    source, true = session.lab.source, shop(0).values[850:870]
    assert np.abs(source.drawn(source.pad)[:, 0] - true).max() < 80
    picture = np.full(source.pad_shape, -1, np.float32)
    picture[0, 5:9] = 1
    assert "raise an alarm" in session.sides.board.view(Look()).answer(picture)
    do(session, "show", picture=frozen(picture))
    shown = session.lab.record.read(850, 900).value[:, 0]
    assert np.flatnonzero(shown != true).tolist() == [5, 6, 7, 8]
    assert alarm_rows(session)[-1] == 855


def test_alarms_can_be_stepped_through():
    session = start("series")
    session.advance(1200)
    visited = []
    for by in 1, 1, 1, 1, -1, -1:
        do(session, "next_alarm" if by > 0 else "previous_alarm")
        visited.append(session.lab.row)
    first, second, third = alarm_rows(session)
    assert visited == [first, second, third, 1199, third, second]


def test_the_export_is_the_detectors_findings_on_any_pass(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "PAGE", 256)
    values = shop(1).values[:1200]
    session, found = start("pooling", table_of(tmp_path, values)), SeriesDetector().ponder(values)
    for steps in 1200, 700:
        session.advance(steps)
        export(session, tmp_path / "out.csv")
        rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
        assert list(rows[0]) == ["row", "value", "score", "alarm", "level", "threshold"]
        assert [row["alarm"] == "1" for row in rows] == found.alarm.tolist()
        assert np.allclose([float(row["level"]) for row in rows], found.level)
    assert found.alarm.any()


def test_the_poolers_parameters_are_explained_away(tmp_path):
    with pytest.raises(UserError, match=r"opens in the series lab.*'columns'.*sensitivity"):
        start("pooling", table_of(tmp_path, range(9)), columns=300)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "values", [[5] * 90, [1e308, -1e308, 0] * 30, ["nan"] * 70 + [1, 2], [1e-300, 0] * 40]
)
def test_odd_series_are_played_painted_and_explained(tmp_path, values):
    session = start("series", table_of(tmp_path, values), noise=10)
    for steps in 1, 60:
        session.advance(steps)
        do(session, "inject", incident="spike")
        assert "Series load" in "".join(look_at(session, inspect=1).lines)
        assert list(session.entry.stages(LastStep(session).take()))
    assert session.as_saved().thumbnail.size


def test_the_picture_shows_the_values_the_alarm_and_the_layers_that_burst():
    session = start("series")
    session.advance(600)
    seen = look_at(session, size=(120, 40))
    plot, lanes = (seen.pane(title).part(10) for title in ("Series", "Layers"))
    heights = plot.line(chart.VALUE)
    heights = heights[~np.isnan(heights)]
    found = session.lab.record.read(600 - len(heights), 600)
    assert len(heights) > 100
    assert np.corrcoef(heights, found.value[:, 0])[0, 1] > 0.98
    assert np.flatnonzero(plot.papers[0] == chart.GLOW).tolist() == [found.alarm.argmax() // 2]
    for layer in range(len(LAYERS)):
        lit = [x for x, glyph in enumerate(lanes.lines[layer]) if glyph == "■"]
        assert lit == sorted(set(np.flatnonzero(found.surprise[:, 0, layer]) // 2))
    assert "2024-01-24 11:00" in seen.pane("Alarms").lines[0]


def test_why_tells_of_an_alarm():
    session = start("series")
    session.advance(850)
    do(session, "inject", incident="spike")
    stages = list(session.entry.stages(LastStep(session).take()))
    assert [stage.title for stage in stages] == ["Row", "Layers", "Schedule", "Level", "Learning"]
    assert "has not been coming at the same time" in stages[2].words
    assert "so there is an alarm" in stages[3].words


def test_why_counts_the_layers_that_the_columns_pane_shows_bursting():
    session = start("series")
    session.advance(849)
    counts = []
    for incident in None, "spike", "dropout", None:
        if incident:
            do(session, "inject", incident=incident)
        else:
            session.advance(1)
        count = "".join(look_at(session).pane("Columns").lines).count("█")
        layers = list(session.entry.stages(LastStep(session).take()))[1]
        assert f" {count} layer" in layers.words
        counts.append(count)
    assert len(set(counts)) > 2


@pytest.mark.parametrize(("steps", "low", "high"), [(0, 0, 0), (1, 0, 0), (20, 0, 0.05), (2000, 0.6, 1)])
def test_the_leading_chart_rises_from_its_untrained_level(steps, low, high):
    session = start("series")
    session.advance(steps)
    leading = session.sides.board.view(Look()).charted()[0].name
    assert session.lab.untrained() == {leading: start("series").lab.measures()[leading]}
    assert low <= session.lab.measures()[leading] <= high


def test_noise_cannot_be_foreseen(tmp_path):
    session = start("series", table_of(tmp_path, np.random.default_rng(0).normal(size=1500)))
    session.advance(1500)
    assert session.lab.measures()["foreseen"] < 0.02


def test_why_tells_of_no_recruit_when_a_new_pass_has_wiped_the_columns(tmp_path):
    session = start("series", table_of(tmp_path, np.sin(np.arange(100))))
    session.advance(101)
    text = "\n".join(Answer(session).seen("Learning").lines)
    assert "none" in text
    assert "recruited" not in text


def test_a_spike_during_an_alarm_is_said_to_find_it_still_ringing():
    session = start("series")
    session.advance(730)
    do(session, "inject", incident="spike")
    alarms = alarm_rows(session)
    assert session.sides.board.view(Look(), 80, 20).sentence(False).startswith("Alarm!")
    do(session, "inject", incident="spike")
    assert alarm_rows(session) == alarms
    assert session.sides.board.view(Look(), 80, 20).sentence(False).startswith("Still ringing")
