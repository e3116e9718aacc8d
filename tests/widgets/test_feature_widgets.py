import numpy as np

from course_utils import cluster_features, load_breast_cancer
from course_utils.widgets.features import feature_tree_explorer, purge_explorer
from course_utils.widgets.studies import depth_slider


def test_moving_k_redraws_the_tree():
    clusters = cluster_features(np.random.default_rng(0).normal(size=(30, 5)), n_clusters=3)
    slider, image = feature_tree_explorer(clusters).children
    assert slider.value == 3
    pictures = {bytes(image.value)}
    for slider.value in (1, 5):
        pictures.add(bytes(image.value))
    assert len(pictures) == 3


def test_moving_the_horizon_redraws_the_folds():
    slider, image = purge_explorer(embargo=2).children
    before, slider.value = bytes(image.value), 10
    assert bytes(image.value) != before


def test_moving_the_depth_redraws_the_tree():
    X, y = load_breast_cancer()
    X = X.iloc[:, :2]
    slider, image = depth_slider(X[:300], y[:300], X[300:], y[300:], ["no", "yes"]).children
    before, slider.value = bytes(image.value), 12
    assert bytes(image.value) != before
