import pytest

from course_utils import InputError
from course_utils.classroom.reporting.similarity import similar_pairs
from course_utils.grading.records.seeds import write_seed
from tests.grading.tiny_lab import LAB, Classroom

LONG = """def double(x):
    total, steps = 0, [x for _ in range(2)]
    while len(steps) > 0:
        total = total + steps.pop() * 1.0
        if not isinstance(total, (int, float)) or total != total:
            raise ValueError(total, steps[::-1], {x: len(steps) - 1})
    return int(total) if total == int(total) else total"""
RENAMED = LONG.replace("total", "acc").replace("steps", "todo").replace(":\n", ":  # mine\n\n")
ESSAY = "I was surprised that a square of pure noise is cut into three tidy parts by the method"
OTHER = "It surprised me that the method cuts even pure noise into parts which look quite tidy"


def test_copies_are_found_and_short_right_answers_are_not(root, tmp_path):
    room, earlier = Classroom(tmp_path / "now", root), Classroom(tmp_path / "then", root)
    room.hand_in("ann", answer_2=LONG)
    room.hand_in("bob", answer_2=RENAMED)
    room.hand_in("cy", reflection=f"reflection = {ESSAY!r}")
    room.write("ed", "a.ipynb", room.hand_in("di").read_text())
    room.hand_in("flo", reflection=f"reflection = {OTHER!r}")
    room.hand_in("gus")
    room.write("cut", "a.ipynb", "{")
    for student in ("old", "older"):
        earlier.hand_in(student, reflection=f"reflection = 'Well, {ESSAY.upper()}.'")

    pairs = similar_pairs(room.course, LAB, [earlier.folder])
    assert pairs.set_index(["student", "other"])["where"].to_dict() == {
        ("ann", "bob"): "2. Doubling (code, 100%)",
        ("cy", "old"): "3. A last value (text, 100%)",
        ("cy", "older"): "3. A last value (text, 100%)",
        ("di", "ed"): "identical files; the same student_id",
    }
    with pytest.raises(InputError, match="holds no notebook"):
        similar_pairs(room.course, LAB, [tmp_path / "nowhere"])

    for number in range(5):  # what much of the class has was probably shown to it
        room.hand_in(f"s{number}", answer_2=LONG)
    assert similar_pairs(room.course, LAB)["student"].tolist() == ["di"]


def test_the_lines_that_carry_the_seed_are_nobodys_own(root, tmp_path):
    room = Classroom(tmp_path, root)
    for student in ("ann", "bob", "cy"):
        write_seed("0123456789", room.hand_in(student).parent)
    assert similar_pairs(room.course, LAB).empty
