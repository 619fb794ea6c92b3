"""Two columns through time, against a pooler that is stepped by hand."""

import numpy as np

from tuisniff.drawing.canvas import GLYPH, Canvas
from tuisniff.drawing.charts import EIGHTHS
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Look
from tuisniff.labs.pooling.maps import unit_of
from tuisniff.labs.pooling.through_time import LABEL_WIDTH
from tuisniff.sessions.recent import RecentSteps
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup

SIZE = (220, 70)
SETTINGS = {"use_first": 1, "columns": 300}


def pane(session, name, unit, recent=None):
    look = Look(view=3, selected=unit)
    (recent or RecentSteps(session)).supply(look, *SIZE)
    placed = session.sides.board.paint(Canvas(*SIZE), look)
    part = next(part for each, part in placed if each.name == name)
    return part.window(1, 1, part.width - 2, part.height - 2)


def test_a_segment_is_born_matches_and_then_fires_just_as_its_cell_is_predicted():
    session = Session(Setup.of("pooling", settings=SETTINGS))
    lab = session.lab
    column = int(lab.learner.columns_of(lab.source.encode("c")[0]).argmax())
    sizes = []
    predicted = []
    for _ in range(100):
        layer = lab.learner.lowest
        predicted.append(layer.now.depolarisation[column] >= lab.settings["predict_threshold"])
        session.advance(1)
        sizes.append(layer.wiring.distal.sizes.reshape(layer.columns, layer.cells, -1)[column, :, 0].copy())
    lines = pane(session, "Segments", unit_of(lab, 0, column)).lines()
    cell = int(lines[1].split()[1])
    marks = np.array(list(lines[2][-99:]))
    assert lines[0][-99:] == "".join(lab.recent_symbols(99))
    assert (marks != " ").tolist() == [size[cell] > 0 for size in sizes[1:]]
    assert (marks == "●").tolist() == [cells[cell] for cells in predicted[1:]]
    assert (
        lines[2].index("◆")
        < min(lines[2].index(mark) for mark in "○+" if mark in lines[2])
        < lines[2].index("●")
    )


def test_a_columns_excitation_through_a_hold_is_the_layers_own_even_after_an_undo():
    session = Session(Setup.of("pooling", settings=SETTINGS))
    recent = RecentSteps(session)
    session.advance(100)
    session.do(Command("pick", {"number": 1}))
    session.advance(5)
    session.do(Command("surprise"))
    pane(session, "Excitation", None, recent)
    session.changes.undo()
    session.pursue()

    session.do(Command("hold"))
    charges = []
    for _ in range(60):
        session.advance(1)
        charges.append(session.lab.learner.layers[1].now.from_pooling)
    unit = int(np.sum(charges, axis=0).argmax())  # the top layer's columns are the first units
    pooling = np.array(charges)[:, unit]
    before = session.sides.digest()
    shown = pane(session, "Excitation", unit, recent)
    assert np.array_equal(shown.cells, pane(session, "Excitation", unit).cells)
    rows = shown.height // 2
    most = float(shown.lines()[2][:LABEL_WIDTH].split()[1])
    eighths = (shown.cells[GLYPH, 1 : 1 + rows, -60:, None] == EIGHTHS).argmax(axis=-1).sum(axis=0)
    assert np.allclose((eighths - 1) / (8 * rows - 1) * most, pooling, atol=1)
    assert len(set(pooling)) > 3
    assert session.sides.digest() == before
