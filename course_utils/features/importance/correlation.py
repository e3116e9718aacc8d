"""Testing each feature for a rank correlation with the target, also on rows that overlap."""

import numpy as np
import pandas as pd
from scipy.fft import irfft, next_fast_len, rfft
from scipy.sparse import csr_array
from scipy.special import stdtr

from ...base.compute.blocks import slices
from ...base.validation.dates import date_numbers
from ..inputs.categories import is_categorical
from ..inputs.label_overlap import indicators, panel_members
from ..inputs.rows import Rows
from ..model_selection.standard_errors import row_blocks

#: Autocorrelations are taken for about this many values at a time, to bound the memory used.
_MAX_VALUES = 2**21
#: The test on residuals needs them to be worth this many independent values. Even then it is too
#: bold by chance now and then, so its p-value is multiplied. Both numbers come from simulations.
MIN_INDEPENDENT_RESIDUALS = 70
RESIDUAL_PENALTY = 10


class RankedRows:
    """The features and the target of some rows, as centred ranks or indicators of categories.

    Attributes
    ----------
    features : (rows, terms)
        One term for a column of numbers, and one for each common category of a categorical one.
    owners : (terms,)
        The position of each term's column.
    target : (rows, outputs)
    """

    def __init__(self, rows: Rows, block: int | None, classifies: bool) -> None:
        rows = rows.with_weight()
        self.n_columns = rows.X.shape[1]
        self.shares = rows.shares()
        self.blocks = row_blocks(rows, block)
        self.index = rows.X.index
        self.dates = None
        if rows.dates is not None and block != 1:
            self.dates = date_numbers(rows.dates, len(rows))
        terms = [_terms(column) for _, column in rows.X.items()]
        self.owners = np.repeat(np.arange(len(terms)), [part.shape[1] for part in terms])
        self.features = self._standardised(np.hstack(terms))
        if classifies:
            self.target = self._standardised(_contrasts(rows.y))
        else:
            self.target = self._standardised(_terms(pd.Series(rows.y)))

    def p_values(self, given: np.ndarray | None = None) -> np.ndarray:
        """For each column, the two-sided p-value of its correlation with the target.

        With ``given`` columns it is the partial correlation, after a regression on them. A column
        that is tested in several ways has Bonferroni's correction.
        """
        features = self.features
        target = self.target
        spent = 0
        if given is not None and len(given):
            basis = self._basis(given)
            spent = basis.shape[1]
            features = features - basis @ (basis.T @ features)
            target = target - basis @ (basis.T @ target)
        tests = []
        for output in target.T:
            tests.extend(self._tests(features, output, spent))
        smallest = np.ones(self.n_columns)
        np.minimum.at(smallest, self.owners, np.min(tests, axis=0))
        n_tests = len(tests) * np.bincount(self.owners, minlength=self.n_columns)
        return np.minimum(smallest * n_tests.clip(min=1), 1)

    def strengths(self) -> np.ndarray:
        """For each column, its largest absolute correlation with the target."""
        largest = np.zeros(self.n_columns)
        np.maximum.at(largest, self.owners, np.abs(self.features.T @ self.target).max(axis=1))
        return largest.round(12)

    def _basis(self, columns: np.ndarray) -> np.ndarray:
        """Orthonormal vectors that span these columns' terms."""
        terms = self.features[:, np.isin(self.owners, columns)]
        vectors, sizes, _ = np.linalg.svd(terms, full_matrices=False)
        return vectors[:, sizes > 1e-9]

    def _tests(self, features: np.ndarray, target: np.ndarray, spent: int) -> list[np.ndarray]:
        """Each term's p-value. A panel has two: across its dates, and within them."""
        if self.dates is None:
            return [_t_test(features, target, [self.blocks], 1, spent)]

        by_date = _summing(self.dates)
        sizes = np.bincount(self.dates)
        feature_means = by_date @ features / sizes[:, None]
        target_means = by_date @ target / sizes
        tests = [_series_test(feature_means, target_means, spent)]

        members = panel_members(self.dates, self.index)
        if members:
            features = features - feature_means[self.dates]
            target = target - target_means[self.dates]
            orders = [np.lexsort((self.dates, member)) for member in members]
            inflation = np.max([_bartlett(features[o], target[o, None]) for o in orders], axis=0)
            groupings = [self.blocks, *members]
            tests.append(_t_test(features, target, groupings, inflation, spent + len(sizes)))
        return tests

    def _standardised(self, values: np.ndarray) -> np.ndarray:
        """Centred and weighted columns of length 1. Gaps and constants become 0."""
        present = ~np.isnan(values)
        means = self.shares @ np.nan_to_num(values) / (self.shares @ present).clip(min=1e-300)
        centred = np.nan_to_num(values - means) * np.sqrt(self.shares)[:, None]
        lengths = np.linalg.norm(centred, axis=0)
        return centred / np.where(lengths > 1e-9, lengths, np.inf)


def _terms(column: pd.Series) -> np.ndarray:
    """Ranks as shares of the rows, or indicators of categories; shape (rows, terms)."""
    if is_categorical(column):
        codes, _ = column.factorize()
        return _contrasts(codes)
    if column.dtype.kind not in "biufmM":  # Such as lists, which only the user's pipeline reads.
        column = pd.to_numeric(column, errors="coerce")
    return column.rank(pct=True).to_numpy(float, na_value=np.nan)[:, None]


def _contrasts(labels: np.ndarray) -> np.ndarray:
    """An indicator of each common label. Of two labels, one says it all."""
    each = indicators(labels)
    if each.shape[1] == 2:
        return each[:, :1]
    return each


def _t_test(
    features: np.ndarray,
    target: np.ndarray,
    groupings: list[np.ndarray],
    inflation: np.ndarray | float,
    spent: int,
) -> np.ndarray:
    """The p-value of each feature's correlation with the target, after ``spent`` parameters.

    The rows count as ``rows / inflation`` independent ones. They count as fewer still if the
    products vary more than that between the groups of any grouping, as with copies, weights,
    rare values or stocks that differ for good.
    """
    n_rows = len(target)
    products = features * target[:, None]
    lengths = np.linalg.norm(features, axis=0) * np.linalg.norm(target)
    lengths[lengths < 1e-9] = np.inf
    rho = products.sum(axis=0) / lengths
    deviations = products / lengths - rho / n_rows
    for groups in groupings:
        variance = ((_summing(groups) @ deviations) ** 2).sum(axis=0)
        inflation = np.maximum(inflation, n_rows * variance)
    freedom = (n_rows - spent) / np.maximum(inflation, 1) - 2
    t = np.abs(rho) * np.sqrt(freedom.clip(min=0) / (1 - rho**2).clip(min=1e-12))
    return 2 * stdtr(freedom.clip(min=1), -t)


def _series_test(features: np.ndarray, target: np.ndarray, spent: int) -> np.ndarray:
    """The p-value of each feature's correlation with the target, for one row a date.

    Two slow series count as only a few independent rows, since they often drift together by
    chance. But chance leaves a slow residual too. If a feature leaves one with a short memory, as
    past volatility does for future volatility, that memory sets the number of rows instead.
    """
    each_date = [np.arange(len(target))]
    p_values = np.empty(features.shape[1])
    for part in slices(features.shape[1], _MAX_VALUES // len(target)):
        columns = features[:, part]
        plain = _t_test(columns, target, each_date, _bartlett(columns, target[:, None]), spent)

        slopes = target @ columns / (columns**2).sum(axis=0).clip(min=1e-300)
        residuals = target[:, None] - slopes * columns
        on_residuals = _t_test(columns, target, each_date, _bartlett(columns, residuals), spent)
        memory = 1 + 2 * _leading_autocorrelations(residuals).sum(axis=0)
        on_residuals[len(target) / memory < MIN_INDEPENDENT_RESIDUALS] = 1
        p_values[part] = np.minimum(plain, RESIDUAL_PENALTY * on_residuals)
    return p_values


def _bartlett(features: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Bartlett's inflation of a correlation's variance: 1 + 2 sum(rho_x(k) rho_e(k)).

    ``errors`` has one column for all the features, or one for each.
    """
    products = _autocorrelations(features) * _leading_autocorrelations(errors)
    return 1 + 2 * products.sum(axis=0)


def _leading_autocorrelations(columns: np.ndarray) -> np.ndarray:
    """With zeros from the first that is not positive, since the rest are mostly noise."""
    rho = _autocorrelations(columns)
    return np.where(np.logical_and.accumulate(rho > 0, axis=0), rho, 0)


def _autocorrelations(columns: np.ndarray) -> np.ndarray:
    """Of centred columns, at lags from 1 to a quarter of the rows; shape (lags, columns)."""
    n_lags = len(columns) // 4
    length = next_fast_len(len(columns) + n_lags)
    power = np.abs(rfft(columns, length, axis=0)) ** 2
    covariances = irfft(power, length, axis=0)
    return covariances[1 : n_lags + 1] / covariances[0].clip(min=1e-300)


def _summing(labels: np.ndarray) -> csr_array:
    """The matrix that adds up the rows with each label 0, 1, 2, ..."""
    return csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
