import pytest

from course_utils import exercises as ex
from course_utils.exercises.marking import Miss
from course_utils.exercises.personal import SEEN_VARIABLE
from course_utils.exercises.question_generator import KINDS


def test_the_numbers_of_an_id_never_change():
    """Submitted labs depend on these."""
    cases = [ex.personal_numbers(kind, "student_01").case for kind in KINDS]
    assert [(case.clusters, case.centres, case.point) for case in cases] == [
        (((8, 10, 12), (17, 19, 21, 25)), (10, 17), 0),
        (((5, 10, 12), (30, 37, 38)), (), 0),
        (((2, 6, 10, 13, 14), (22, 23)), (), 10),
        (((36, 40, 45), (19, 21), (52, 58)), (), 40),
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_a_class_gets_mostly_different_numbers(kind):
    assert len({ex.personal_numbers(kind, f"student_{n}").case for n in range(100)}) > 90


def test_case_spaces_and_quotes_do_not_change_the_numbers():
    assert ex.personal_numbers("a", " S01 ").case == ex.personal_numbers("a", "s01").case
    assert ex.personal_numbers("a", 123).case == ex.personal_numbers("a", "123").case


def test_no_numbers_are_shown_before_there_is_an_id():
    with pytest.raises(ex.FormError, match="student_id"):
        ex.personal_numbers("a", ...)


def test_an_id_stays_text():
    assert "<i>" not in ex.personal_numbers("a", "<i>")._repr_mimebundle_()["text/html"]


def test_numbers_on_show_when_saved_count_as_seen(monkeypatch):
    def key(case):
        return sum(case.clusters[0]), {}

    answer = key(ex.personal_numbers("a", "before").case)[0]
    with pytest.raises(Miss):
        ex.expect_personal(answer, "a", "after", key)
    monkeypatch.setenv(SEEN_VARIABLE, '[["before", ""]]')
    ex.expect_personal(answer, "a", "after", key)
