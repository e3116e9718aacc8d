from importlib import import_module
from pathlib import Path

import course_utils
from course_utils.base.compute.precompile import PACKAGES


def test_the_list_names_every_package_that_can_precompile():
    stubs = Path(course_utils.__file__).parent.glob("*/__init__.pyi")
    packages = [import_module(f"course_utils.{stub.parent.name}") for stub in stubs]
    assert {each.__name__ for each in packages if hasattr(each, "precompile")} == set(PACKAGES)
