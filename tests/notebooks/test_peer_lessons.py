"""Lessons 6 and 7: the numbers in their prose, and their keys."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from course_utils.practice import peers, portfolios
from course_utils.widgets.portfolios import correlation_slider
from tests.notebooks.lessons import untied_numbers

#: Numbers that no cell under the same heading prints: the sizes of the data sets and of C.
WORKED = {"06_peers": [54], "07_portfolios": [54, 452, 54 * 55 / 2]}


@pytest.mark.parametrize("lesson", WORKED)
def test_each_number_in_the_prose_comes_from_a_cell(lesson):
    assert untied_numbers(lesson, WORKED[lesson]) == []


def test_the_keys_on_peers_and_portfolios():
    market, loner = pd.Series([2, -2, 1, -1]), pd.Series([1, -1, 3, -3])
    slope = LinearRegression().fit(market.to_frame(), loner).coef_[0]
    assert peers.loner_beta.answer == pytest.approx(slope) == peers.beta(loner, market)
    assert peers.distance.answer == pytest.approx(0.8)
    gappy = pd.Series(np.where(np.isin(range(100), [50, 51, 52]), np.nan, 1))
    assert portfolios.known_returns.answer == (gappy / gappy.shift()).count()
    assert portfolios.half_variance(np.array([[0.04, 0.032], [0.032, 0.04]])) == pytest.approx(
        0.036
    )


def test_the_banks_slider_draws_another_picture_at_its_far_end():
    slider, image = correlation_slider().children
    first = image.value
    slider.index = len(slider.options) - 1
    assert image.value != first
