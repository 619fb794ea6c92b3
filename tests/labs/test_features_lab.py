import re

import numpy as np
import pytest

from tests.internals import do, lab, start
from tests.pictures.scenes import scene
from tests.registry import entry_of, view_of
from tuisniff.core.errors import UserError
from tuisniff.core.state import freeze, frozen
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.layout import frame, place
from tuisniff.labkit import snapshots
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Look
from tuisniff.labkit.why import Step
from tuisniff.labs.features.measures import best_feature_f1
from tuisniff.labs.features.why import stages
from tuisniff.sessions.setup import Setup


def grown():
    twin = Setup.of("features").build()
    snapshots.restore(twin, freeze(snapshots.state_of(lab(scene("features"))), {}))
    return twin


def fact(of, name, **arguments):
    return entry_of(of).read_fact(of, name, arguments)


def test_a_feature_is_chosen_on_some_frames_and_scored_on_others():
    shown = np.arange(40) // 2 % 2
    steady, lucky = shown == 0, (shown == 1) == (np.arange(40) % 2 == 0)
    fired = np.stack([steady, lucky, np.ones(40, bool)], axis=1)
    assert best_feature_f1(fired, shown, [slice(0, 2), slice(2, 3)]) == pytest.approx([0.5, 2 / 3])


def test_deeper_layers_score_higher_until_a_brainwash():
    one = grown()
    top, middle, bottom, known = one.meaningful_measures().values()
    assert top > middle + 0.15 > bottom + 0.3
    assert known >= 7
    one.apply(Command("brainwash"))
    assert not any(one.measures().values())
    assert not one.averages.means.any()


def test_a_rubbed_out_part_is_filled_in_and_two_shapes_are_both_named():
    one = grown()
    assert not (one.source.seen & one.source.hole).any()
    assert fact(one, "filled") > 0.8
    assert "votes “triangle”" in view_of(one).sentence(False)
    one.apply(Command("show_two"))
    assert min(fact(one, "vote", number=index + 1) for index in (1, one.source.beside)) > 0.2
    assert one.source.name(one.source.beside) in view_of(one).sentence(False)


def test_a_drawing_is_answered_and_once_added_it_recruits_a_feature():
    one = grown()
    assert "votes “ring”" in view_of(one).answer(one.source.patterns.values[2])
    with pytest.raises(UserError, match="draw some strokes"):
        one.apply(Command("keep", {"picture": np.full((11, 11), -1.0), "name": "nothing"}))
    one.apply(Command("keep", {"picture": frozen(one.source.patterns.values[10].copy()), "name": "mine"}))
    assert fact(one, "drawing_f1") == 0
    one.advance(700)
    assert fact(one, "drawing_f1") == fact(one, "shape_f1", number=9) > 0.8
    view = view_of(one, Look(running=True, fast=True))
    assert view.sentence(True).startswith("“mine” has recruited")
    assert view.layer_tiles[2].best_shapes[0][view.layer_tiles[2].order[0]] == 8


def test_any_pattern_set_is_thinned_and_blank_patterns_are_left_out(tmp_path):
    (path := tmp_path / "mine.txt").write_text("blank\n...\n...\n...\n\nblock\n###\n###\n###\n")
    session = start("features", path)
    source = lab(session).source
    assert (source.patterns.names, source.seen.sum()) == (["block"], 40)
    with pytest.raises(UserError, match="only one shape"):
        do(session, "show_two")
    path.write_text("...\n...\n")
    with pytest.raises(UserError, match="no dark strokes"):
        start("features", path)


def test_why_counts_the_features_that_fire_as_the_panes_do():
    before, after = grown(), grown()
    after.advance(1)
    canvas = Canvas(160, 60)
    told = list(stages(Step(before, after)))
    for pane, part in place(view_of(after, Look(), 160, 60).learner(), canvas):
        frame(pane, part)
    screen = "\n".join(canvas.lines())
    for number, stage in enumerate(told[1:4], 1):
        count = re.search(rf"(\d+) firing · layer {number}", screen)[1]
        assert f"Here {count} of" in stage.words
    top = before.learner.layers[-1]
    earlier = before.learner.respond(after.source.seen).any(axis=(0, 1))[top].sum()
    assert f"made {abs(int(count) - earlier)} " in told[-1].words
