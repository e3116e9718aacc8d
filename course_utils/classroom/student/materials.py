"""The lessons and released labs that come with the package, and copying them for a student."""

from pathlib import Path

from ...base.errors import InputError
from ...base.exams import is_exam

WELCOME, GLOSSARY = "00_welcome.ipynb", "glossary.ipynb"


def materials_folder() -> Path:
    """The folder above ``notebooks/`` and ``release/``: inside the package, or the checkout."""
    package = Path(__file__).resolve().parents[2]
    for folder in (package / "materials", package.parent):
        if (folder / "notebooks" / WELCOME).is_file():
            return folder
    raise InputError(f"The lessons are missing from {package}. Install the course again.")


def files_under(folder: Path) -> dict[Path, Path]:
    """The files in a folder by relative path, without checkpoints and other hidden ones."""
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        is_hidden = any(part.startswith((".", "__")) for part in name.parts)
        if path.is_file() and not is_hidden:
            found[name] = path
    return found


def lessons() -> dict[Path, Path]:
    """The welcome page, the lessons and the glossary, by their place in a working folder."""
    return files_under(materials_folder() / "notebooks")


def is_lesson(path: Path) -> bool:
    return path.suffix == ".ipynb" and path.name not in (WELCOME, GLOSSARY)


def labs() -> dict[Path, Path]:
    """The released labs, each in a folder of its own as nbgrader fetches them. No exam."""
    files = files_under(materials_folder() / "release")
    return {name: path for name, path in files.items() if not is_exam(name.parts[0])}


def copy_missing(files: dict[Path, Path], folder: Path) -> list[Path]:
    """Copy into ``folder`` each file that is not there yet, and list those. None is overwritten."""
    added = []
    for name, original in files.items():
        target = folder / name
        content = original.read_bytes()
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise InputError(
                f"Cannot make the folder {target.parent}: a file is in the way. "
                "Rename that file, or choose another folder."
            ) from None
        try:
            file = target.open("xb")
        except FileExistsError:
            continue
        try:
            with file:
                file.write(content)
        except BaseException:
            target.unlink()  # half a notebook would pass for the student's work next time
            raise
        added.append(name)
    return added


def default_working_folder() -> Path:
    """``work``, unless we are in a working folder already."""
    here = Path.cwd().resolve()
    inside = (here / WELCOME).is_file() and here != materials_folder() / "notebooks"
    if inside:
        return here
    return here / "work"
