import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_wine, make_blobs
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_estimator,
    check_set_output_transform,
    check_transformer_get_feature_names_out_pandas,
)

from tuisniff.sklearn import BankClusterer


def three_blobs():
    return make_blobs(300, centers=[[0, 0], [8, 0], [0, 8]], random_state=0)


def test_it_passes_the_checks_of_scikit_learn():
    check_estimator(BankClusterer(), on_skip=None)
    check_transformer_get_feature_names_out_pandas("BankClusterer", BankClusterer())
    check_set_output_transform("BankClusterer", BankClusterer())


def test_distances_inertia_and_score_are_in_the_units_of_the_data():
    x, _ = three_blobs()
    found = BankClusterer(3, random_state=0).fit(x)
    distances = np.linalg.norm(x[:, None] - found.cluster_centers_, axis=2)
    squares = distances[range(300), found.labels_] ** 2
    assert found.transform(x) == pytest.approx(distances)
    assert found.inertia_ == pytest.approx(squares.sum()) == -found.score(x)
    assert found.score(x[:2], sample_weight=[3, 0]) == pytest.approx(-3 * squares[0])


def test_a_grid_search_tunes_it_alone_and_in_the_middle_of_a_pipeline():
    x, truth = load_wine(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(StandardScaler(), BankClusterer(random_state=0), RidgeClassifier())
    grid = {"bankclusterer__n_clusters": [1, 6]}
    search = GridSearchCV(pipeline.set_output(transform="pandas"), grid, cv=2).fit(x, truth)
    assert (search.best_params_["bankclusterer__n_clusters"], search.best_score_ > 0.9) == (6, True)
    assert search.best_estimator_[:2].transform(x).columns[0] == "bankclusterer0"
    alone = GridSearchCV(BankClusterer(random_state=0), {"n_clusters": [1, 3]}, cv=2).fit(three_blobs()[0])
    assert alone.best_params_ == {"n_clusters": 3}


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("scale", [1e-6, 1])
def test_weights_pull_a_centre_whatever_their_scale(method, scale):
    clusterer = BankClusterer(1, rule="kmeans", settings={"rate": 0}, passes=1, random_state=0)
    x = np.tile([[0.0], [1.0], [50.0]], (200, 1))
    getattr(clusterer, method)(x, sample_weight=np.tile([1, 3, 0], 200) * scale)
    assert clusterer.cluster_centers_[0, 0] == pytest.approx(0.75, abs=0.04)


@pytest.mark.parametrize("rule", ["lasting", "kmeans"])
@pytest.mark.parametrize("outlier", [[30, 30], [1e9, 0], [-1e3, 1e3]])
def test_an_outlier_leaves_the_other_clusters_apart(rule, outlier):
    x, truth = three_blobs()
    found = BankClusterer(3, rule=rule, random_state=0).fit(np.vstack([x, outlier]))
    assert adjusted_rand_score(truth, found.labels_[:300]) > 0.95
    assert abs(found.cluster_centers_).max() < 10

    stream = BankClusterer(4, rule=rule, random_state=0)
    for rows in x[:20], [outlier], x[20:]:
        stream.partial_fit(rows)
    assert adjusted_rand_score(truth[20:], stream.labels_) > 0.8


@pytest.mark.parametrize("far_rows", [10, 100])
def test_a_far_group_is_a_cluster_with_its_centre_among_its_rows(far_rows):
    x, truth = three_blobs()
    found = BankClusterer(4, rule="kmeans", random_state=0).fit(np.vstack([x, x[:far_rows] + 1000]))
    assert adjusted_rand_score([*truth, *[3] * far_rows], found.labels_) > 0.95
    assert found.cluster_centers_[found.labels_[-1]] == pytest.approx([1003, 1003], abs=6)


def test_it_finds_the_wines_whatever_the_units_of_the_columns():
    x, truth = load_wine(return_X_y=True)
    found = BankClusterer(3, random_state=0).fit(x)
    assert adjusted_rand_score(truth, found.labels_) > 0.75
    other = BankClusterer(3, random_state=0).fit(x * 2.0 ** np.arange(13) - 512)
    assert adjusted_rand_score(found.labels_, other.labels_) > 0.95
    means = np.array([x[found.labels_ == label].mean(axis=0) for label in range(3)])
    assert (abs(found.cluster_centers_ - means) < 0.1 * np.ptp(x, axis=0)).all()


@pytest.mark.parametrize("rule", ["lasting", "kmeans"])
def test_a_stream_may_start_with_one_row_and_outgrow_its_range_and_labels_stay(rule):
    centres = np.array([[100, 5], [300, 1], [900, 40]])
    x, truth = make_blobs(
        [100] * 3, centers=centres / [100, 1], cluster_std=0.1, shuffle=False, random_state=0
    )
    x, clusterer = x * [100, 1], BankClusterer(rule=rule, random_state=0)
    for rows in np.split(x[np.random.default_rng(0).permutation(200)], [1, 2, 5, 50]):
        clusterer.partial_fit(rows)
    before = clusterer.cluster_centers_
    clusterer.partial_fit(x[200:201])
    assert np.isclose(clusterer.cluster_centers_[: len(before)], before, rtol=1e-3).all(axis=1).mean() >= 0.5
    labels = clusterer.partial_fit(x[201:]).predict(x)
    assert all(len(set(truth[labels == label])) == 1 for label in set(labels))


def test_the_rest_of_the_package_does_not_need_it():
    program = "import sys; sys.modules['sklearn'] = None; import tuisniff.cli, tuisniff.sklearn"
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert said.strip().endswith('pip install "tuisniff[sklearn]"')
