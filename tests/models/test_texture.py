import numpy as np
import pytest

from tuisniff.labs.anomaly.detector import texture_features, texture_scores
from tuisniff.labs.anomaly.folds import folds_by_likeness
from tuisniff.models.texture import TextureLayer


def stripes(count, seed):
    """Upright in even pictures, and level in odd ones."""
    upright = 0.5 + 0.2 * np.sin(np.arange(48)) * np.ones((48, 1))
    grain = np.random.default_rng(seed).normal(0, 0.02, (count, 48, 48))
    return np.float32([upright.T if n % 2 else upright for n in range(count)] + grain)[..., None]


def test_a_patch_of_one_good_kind_on_the_other_is_found_by_recall():
    good = texture_features(stripes(16, 0))
    fine = stripes(2, 1)
    patched = fine[0].copy()
    patched[8:24, 24:40] = fine[1, 8:24, 24:40]
    tests = texture_features(np.array([*fine, patched]))
    maps = TextureLayer.learn(good).respond(tests)
    *usual, odd = texture_scores(maps)
    assert odd > 20 * max(usual)
    assert np.unravel_index(maps[2].argmax(), maps[2].shape) == pytest.approx((4, 8), abs=2)
    *usual, without_recall = texture_scores(TextureLayer.learn(good, caution=1e3).respond(tests))
    assert without_recall < odd / 5


def test_new_good_pictures_score_near_1_in_whatever_order_it_learned():
    good = texture_features(stripes(30, 0))
    new = texture_features(stripes(6, 1))
    maps = TextureLayer.learn(good).respond(new)
    assert 0.5 < maps.mean() < 1.5
    np.testing.assert_allclose(TextureLayer.learn(good[::-1]).respond(new), maps, rtol=0.01)


@pytest.mark.parametrize("shape", [(1, 1, 1, 1), (3, 2, 200, 3), (2, 9, 9, 1)])
def test_blank_and_tiny_pictures_give_finite_maps(shape):
    layer = TextureLayer.learn(texture_features(np.zeros(shape, np.uint8)))
    same, other = (layer.respond(texture_features(np.full(shape, level, np.float32))) for level in (0, -1e6))
    assert 100 * same.max() < other.min() <= other.max() < np.inf


def test_near_copies_are_left_out_together():
    chance = np.random.default_rng(0)
    views = chance.uniform(0.2, 0.8, (10, 48, 48, 1)).repeat(3, axis=0)
    sheets = texture_features(np.float32(views + chance.normal(0, 0.02, views.shape)))
    fold = folds_by_likeness(TextureLayer.learn(sheets), sheets)
    assert not np.ptp(fold.reshape(10, 3), axis=1).any()
    assert np.bincount(fold).tolist() == [6] * 5
