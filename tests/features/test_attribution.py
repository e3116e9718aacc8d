import sys

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from course_utils import ClusteredMDASelector, InputError, cluster_importance


def test_clustered_shap_is_the_size_of_the_librarys_summed_values(held_out, groups):
    shap = pytest.importorskip("shap")
    model, X, y = held_out[0], held_out[1][:100], held_out[2][:100]
    values = shap.TreeExplainer(model).shap_values(X)[..., 1]
    expected = np.abs(values.reshape(100, 3, 2).sum(axis=2)).mean(axis=0)
    result = cluster_importance(model, X, y, groups, method="shap", n_runs=2000)
    np.testing.assert_allclose(result.importances.mean(), expected, rtol=0.01)
    assert not result.drops.equals(result.importances) and "SHAP" in result.headline()


@pytest.mark.parametrize("method", ["shap", "lime"])
def test_a_linear_models_attribution_is_the_clusters_centred_term(pairs, groups, method):
    pytest.importorskip("shap" if method == "shap" else "sklearn")
    model, X, y = Ridge().fit(*pairs), pairs[0][:20], pairs[1][:20]
    terms = ((X - X.mean()) * model.coef_).to_numpy().reshape(20, 3, 2).sum(axis=2)
    first, again = (
        cluster_importance(model, X, y, groups, method=method, n_runs=500) for _ in range(2)
    )
    np.testing.assert_allclose(first.importances.mean(), np.abs(terms).mean(axis=0), atol=0.03)
    assert first.importances.equals(again.importances)


def test_the_selector_ranks_by_lime_and_still_drops_noise(pairs):
    X, y = pairs[0][:160].to_numpy(), pairs[1][:160]
    selector = ClusteredMDASelector(Ridge(), method="lime", cv=2, refit=True, n_runs=2).fit(X, y)
    assert selector.support_[:2].all() and not selector.support_[4:].any()
    assert selector.importance_.ranks.iloc[0].tolist() == [1, 2, 3]


def test_without_shap_the_remedy_is_named(pairs, held_out, monkeypatch):
    monkeypatch.setitem(sys.modules, "shap", None)
    with pytest.raises(InputError, match="pip install shap"):
        cluster_importance(Ridge().fit(*pairs), *pairs, method="shap", n_runs=1)
    assert cluster_importance(*held_out, method="shap", n_runs=1).top(2) == ["a1", "a2"]
