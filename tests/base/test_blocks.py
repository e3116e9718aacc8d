import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from course_utils.base.compute.blocks import lower_triangle, map_products, map_rows, slices


@pytest.mark.parametrize(("length", "most"), [(0, 5), (1, 0), (10, 5), (11, 5), (1000, 512)])
def test_slices_cover_a_range_once(length, most):
    parts = [range(length)[part] for part in slices(length, most)]
    assert [i for part in parts for i in part] == list(range(length))
    assert max(map(len, parts)) <= max(1, most)


def test_the_blocks_of_a_triangle_and_their_mirrors_cover_the_square_once():
    visits = np.zeros((1100, 1100))
    for rows, columns in lower_triangle(1100):
        visits[rows, columns] += 1
        visits[columns, rows] += rows != columns
    assert (visits == 1).all()


def test_blocks_of_rows_come_in_order():
    array = np.arange(10**6).reshape(-1, 100)
    blocks = map_rows(lambda rows: array[rows], array)
    assert len(blocks) > 1
    np.testing.assert_array_equal(np.vstack(blocks), array)


def test_blas_gets_its_threads_back_after_an_error():
    def counts():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    def fail(_):
        raise ZeroDivisionError(counts())

    with threadpool_limits(2):
        before = counts()
        with pytest.raises(ZeroDivisionError) as caught:
            map_products(fail, range(2), 1e9)
        assert 1 in caught.value.args[0]
        assert counts() == before
