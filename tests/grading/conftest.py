import pytest

from course_utils.grading.plugins.patches import patches
from tests.grading.tiny_lab import Classroom


@pytest.fixture
def room(tmp_path, root):
    """A course with the tiny lab released and nothing handed in."""
    return Classroom(tmp_path / "course", root)


@pytest.fixture
def patched(room, monkeypatch):
    """nbgrader as its own commands have it, for the length of one test."""
    for owner, name, replacement in patches(room.course.config):
        assert hasattr(owner, name), "nbgrader no longer has what this patch replaces"
        monkeypatch.setattr(owner, name, replacement)
