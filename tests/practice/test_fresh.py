import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_samples

from course_utils.exercises.question_generator import KINDS
from course_utils.practice.fresh import fresh_question
from course_utils.practice.questions import ChoiceQuestion, NumberQuestion


def reference(kind, case):
    X = np.concatenate(case.clusters)[:, None].astype(float)
    labels = np.repeat(range(len(case.clusters)), [len(points) for points in case.clusters])
    if kind == "centre":
        start = np.array(case.centres)[:, None]
        return KMeans(2, init=start, n_init=1, max_iter=1).fit(X).cluster_centers_[1, 0]
    if kind == "inertia":
        return KMeans(2, n_init=5, random_state=0).fit(X).inertia_
    if kind == "a":
        return np.mean([abs(p - case.point) for p in case.clusters[0] if p != case.point])
    return silhouette_samples(X, labels)[X[:, 0] == case.point].item()


@pytest.mark.parametrize("kind", KINDS)
def test_keys_agree_with_scikit_learn(kind):
    for seed in range(20):
        question = fresh_question(kind, seed)
        assert question.key.answer == pytest.approx(reference(kind, question.case))


@pytest.mark.parametrize("kind", KINDS)
def test_no_mistake_rounds_to_the_right_answer(kind):
    for seed in range(500):
        key = fresh_question(kind, seed).key
        assert min(abs(wrong - key.answer) for wrong in key.mistakes) > 0.011


def test_numbers_are_new_each_time():
    assert len({repr(fresh_question("a")) for _ in range(20)}) > 10


def test_replies():
    number = NumberQuestion(0.25, why="A quarter.", mistakes={0.75: "That is the rest."})
    assert number.reply(0.25) == "Right. A quarter."
    assert number.reply(0.75) == "Not yet. That is the rest."
    assert "not a percentage" in number.reply(25)
    assert number.reply(...).startswith("Your turn")
    assert "0.25" not in repr(number)
    choice = ChoiceQuestion("b", why="So it is.", mistakes={"a": "No."})
    assert [choice.reply(letter) for letter in "BA"] == ["Right. So it is.", "Not yet. No."]
    assert '"a", "b"' in choice.reply("z")
