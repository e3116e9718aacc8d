"""An empty folder to run a command in, with no downloads."""

import pytest

from course_utils import data


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(data, "download_prices", lambda *_: pytest.fail("tried to download"))
