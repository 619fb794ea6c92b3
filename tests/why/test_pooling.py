"""Who was predicted, by what, and who burst or held, against the layers themselves."""

import re

import numpy as np
import pytest

from tests.internals import do, start
from tests.why.asking import Answer
from tuisniff.models.pooler import Column
from tuisniff.models.pooler.parameters import RULES


def cells(answer, title, glyph):
    """(columns, cells): where a stage has a glyph."""
    lines = [line for line in answer.seen(title, (78, 20)).pane("The ").lines if re.match(r" *cell \d", line)]
    return np.array([[mark == glyph for mark in line.split()[2:]] for line in lines]).T


def test_predicted_cells_their_segments_and_the_held_columns_are_the_layers_own():
    session = start("pooling", use_first=2)
    session.advance(120)
    do(session, "pick", number=1)
    session.advance(5)
    answer, (lower, upper) = Answer(session), session.lab.learner.layers
    columns, support = lower.now.columns, answer.step.before.learner.layers[0].now.depolarisation
    assert (cells(answer, "Predicted", "◆") == (support[columns] >= 9)).all()
    assert (cells(answer, "Burst", "●") == lower.now.active[columns]).all()
    assert answer.figures("Burst", "# of the # burst") == [0, 20]

    rows = re.findall(
        r"column (\d+) +cell (\d+) +segment \d+ +(\d+)  ([● ]*)", "\n".join(answer.seen("Segments").lines)
    )
    assert sorted(int(row[0]) for row in rows) == columns.tolist()
    for column, cell, count, dots in rows:
        assert int(count) == dots.count("●") == support[int(column), int(cell)] == support[int(column)].max()

    column, charge, given = answer.figures("Upper", "Column # kept on.*: #, against #")
    assert upper.now.kinds[int(column)] == Column.HELD
    assert (charge, given) == (upper.now.from_pooling[int(column)], upper.now.from_input[int(column)])
    listed = re.findall(r"c(\d+) +━+ +(\d+)\+(\d+)", "\n".join(answer.seen("Upper").lines))
    on = {(c, upper.now.from_input[c], upper.now.from_pooling[c]) for c in upper.now.columns.tolist()}
    assert {tuple(map(int, row)) for row in listed} > on


@pytest.mark.parametrize("rule", RULES)
def test_a_surprise_bursts_and_grows_links_under_every_rule(rule):
    session = start("pooling", rule=rule, columns=300)
    do(session, "pick", number=1)
    session.advance(2)
    links = int(session.lab.learner.layers[0].wiring.distal.sizes.sum())
    do(session, "surprise")
    answer = Answer(session)
    assert cells(answer, "Burst", "●").all()
    assert answer.figures("Burst", "# of the # burst") == [20, 20]
    grown = next(line.split()[-1] for line in answer.seen("Learning").pane("Links").lines if "grown" in line)
    assert int(grown) == session.lab.learner.layers[0].wiring.distal.sizes.sum() - links > 0
    assert answer.figures("Upper", "has # column") == [len(session.lab.learner.layers[1].now.columns)]
