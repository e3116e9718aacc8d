"""Copies of lab 1 with something left to do, and what Validate must say of each."""

from copy import deepcopy

from course_utils.grading.autograde.simulate import Answers, simulated_notebook
from tests.grading.tiny_lab import cell, insert

LAB = "lab1_clustering"
TYPED = {
    f"answer_{n}": f"{name} = 0.5"
    for n, name in enumerate(
        ["new_centre", "inertia", "distance_inside", "silhouette", "not_calm"], 1
    )
}


def copy_answer_6(source):
    def accident(notebook):
        copy = deepcopy(original := cell(notebook, "answer_6"))
        copy.update(id="copy", source=source or original.source)
        notebook.cells.insert(notebook.cells.index(original) + 1, copy)

    return accident


def delete(name):
    return lambda notebook: notebook.cells.remove(cell(notebook, name))


#: The changes, and pieces of what is said.
CASES = {
    "in_form": ({}, [copy_answer_6(None)], ["Only the form was checked"]),
    "parts_blank": (
        {
            "answer_8": "vocabulary = {'centre': 'f', 'inertia': ...}",
            "answer_9": "verdicts = {'A': 'noise'}\nreasons = {}",
        },
        [],
        ["8. Match the vocabulary", "inertia, local minimum, silhouette, stability", "verdict B"],
    ),
    "no_id": ({"student_id": "student_id = ..."}, [], ["First, your id", "Fill in student_id"]),
    "slips": (
        {
            "answer_2": "inertia = float(input())",
            "answer_3": "distance_inside = helper()",
            "answer_5": "not_calm = 34%",
            "answer_6": "why_scale = d",
        },
        [insert("def helper():\n    return 2", after="item_3")],
        [
            "2. The inertia",
            "asks for input",
            "uses helper before the cell that sets it",
            "5. Days that are not calm",
            "percentage as a fraction",
            'put it in quotes: "d"',
        ],
    ),
    "cells_changed": (
        {},
        [copy_answer_6("why_scale = 'a'"), delete("item_7"), delete("answer_1")],
        ["copy that differs", "7. The steps of k-means", "check cell is missing", "new_centre"],
    ),
    "own_computer": (
        {"answer_2": "%matplotlib widget\nimport not_installed\ninertia = 0.5"},
        [insert("# 1st try", before="answer_3", kind="markdown")],
        ["`%matplotlib widget` was skipped", "not installed", "Only the form was checked"],
    ),
    "endless_loop": (
        {"answer_4": "while True:\n    pass"},
        [],
        ["4. A silhouette", "loop that never ends"],
    ),
}


def notebook_for(root, case):
    write, accidents, _ = CASES[case]
    notebook = simulated_notebook(root, LAB, Answers(case, TYPED | write), "ann")
    for accident in accidents:
        accident(notebook)
    return notebook
