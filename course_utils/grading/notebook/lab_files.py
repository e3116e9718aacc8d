"""Which files in a master's folder belong to the lab, and which of those students get.

A folder collects backups, exports and notes, and any of them may hold the solutions. So a file
belongs to the lab only if the lab names it, and is released only if the text that students see
names it.
"""

import filecmp
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path, PurePosixPath

import nbformat
from nbgrader import utils
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import IncludeHeaderFooter
from traitlets.config import Config

from ...base.errors import InputError
from .regions import Regions

#: What editors, git and operating systems leave in folders.
_CLUTTER = re.compile(
    r"(^|/)(\.|~\$|#|Thumbs\.db$|desktop\.ini$|__MACOSX/)|(~|\.(orig|rej|bak|swp|tmp))$"
)
#: One of these may hold a copy of the whole folder, so naming its folder does not name it.
_ARCHIVE = re.compile(r"\.(zip|7z|rar|tgz|tar(\.\w+)?)$", re.IGNORECASE)
_QUOTED = [re.compile(rf"{quote}([^{quote}\n]+){quote}") for quote in "\"'`"]
_IMPORT = re.compile(r"\b(?:from +([\w.]+) +)?import +(\([^)]*\)|[\w., *]+)")
_WRITTEN = re.compile(
    r"""\b(?:to_\w+|save\w*|dump)\([^()"']*["']([^"']+)["']"""
    r"""|\bopen\(\s*["']([^"']+)["'],\s*(?:mode=)?["'][wx]"""
    r"""|["']([^"']+)["']\)\.write_"""
)


class Mention(IntEnum):
    """How closely a text names a file."""

    NONE = 0
    BY_FOLDER = 1
    BY_PATTERN = 2
    BY_NAME = 3


@dataclass(frozen=True)
class LabFiles:
    """The files beside a master, each by its path within the folder.

    ``released`` go to students. ``private`` are there only for grading, since only solutions or
    hidden tests name them. ``stray`` are no part of the lab.
    """

    released: dict[str, Path]
    private: dict[str, Path]
    stray: dict[str, Path]

    def describe(self) -> list[str]:
        """A sentence for each kind of file that there is."""
        kinds = {
            "Released with the notebook": self.released,
            "Kept back for grading, as only solutions or hidden tests use them": self.private,
            "Left behind, as they are not files that the lab names and reads": self.stray,
        }
        return [f"{kind}: {', '.join(files)}" for kind, files in kinds.items() if files]


def find_master(folder: Path) -> Path:
    """The notebook that is named after its folder, or else the only one there."""
    named = folder / f"{folder.name}.ipynb"
    if named.is_file():
        return named
    notebooks = [path for path in folder.glob("*.ipynb") if not is_clutter(path.name)]
    if len(notebooks) != 1:
        raise InputError(
            f"A lab is one notebook, but {folder} holds {len(notebooks)}. "
            f"Name the master {named.name}."
        )
    return notebooks[0]


def is_clutter(name: str) -> bool:
    """Whether this is a hidden file or a backup."""
    return bool(_CLUTTER.search(name))


def sort_files(master: Path, directory: CourseDirectory, config: Config) -> LabFiles:
    """Sort the files beside a master by who may see them."""
    files = {}
    for found in sorted(utils.find_all_files(str(master.parent), directory.ignore)):
        if Path(found) != master:
            files[Path(found).relative_to(master.parent).as_posix()] = Path(found)
    lab_files = LabFiles({}, {}, {})
    if not files:
        return lab_files

    regions = Regions(config)
    cells = _cells(master, Path(directory.root), config)
    public_text = "\n".join(regions.public_text(cell) for cell in cells)
    whole_text = "\n".join(cell.source for cell in cells)
    in_public = _mentions(public_text, files)
    in_whole = _mentions(whole_text, files)
    # Running the master leaves these behind, and they hold its answers.
    written_by_solutions = _written(whole_text) - _written(public_text)

    for name, path in files.items():
        if not in_whole[name] or name in written_by_solutions or path.suffix == ".ipynb":
            lab_files.stray[name] = path
        elif in_public[name] < in_whole[name] or regions.are_in(path.read_bytes()):
            lab_files.private[name] = path
        else:
            lab_files.released[name] = path
    for name, path in list(lab_files.released.items()):
        if in_public[name] < Mention.BY_NAME and _is_copy(path, lab_files.private.values()):
            lab_files.stray[name] = lab_files.released.pop(name)
    return lab_files


def _is_copy(path: Path, originals: Iterable[Path]) -> bool:
    return any(filecmp.cmp(path, original, shallow=False) for original in originals)


def _cells(master: Path, root: Path, config: Config) -> list[nbformat.NotebookNode]:
    """The master's cells, and those of the course's header and footer."""
    included = IncludeHeaderFooter(config=config)
    paths = [master, *(root / part for part in (included.header, included.footer) if part)]
    return [cell for path in paths for cell in nbformat.read(path, as_version=4).cells]


def _written(text: str) -> set[str]:
    return {"".join(groups).removeprefix("./") for groups in _WRITTEN.findall(text)}


def _mentions(text: str, files: dict[str, Path]) -> dict[str, Mention]:
    """How closely each file is named by the text, or by a Python module that the text names."""
    read: set[str] = set()
    while True:
        names = _Names(text, files)
        mentions = {name: names.mention(PurePosixPath(name)) for name in files}
        modules = {name for name in files if mentions[name] and name.endswith(".py")}
        if modules <= read:
            return mentions
        for name in sorted(modules - read):
            text += "\n" + files[name].read_text(encoding="utf-8", errors="replace")
        read |= modules


class _Names:
    """The file names, folders, patterns and modules in a text, be it code or prose."""

    def __init__(self, text: str, files: Iterable[str]) -> None:
        self.text = text
        self.namesakes = Counter(PurePosixPath(name).name for name in files)
        quoted = [string for pattern in _QUOTED for string in pattern.findall(text)]
        self.strings = {string.removeprefix("./").rstrip("/") for string in quoted}
        self.patterns = {pattern for pattern in map(_as_pattern, self.strings) if pattern}
        self.modules = _imported(text)

    def mention(self, path: PurePosixPath) -> Mention:
        folders = [str(folder) for folder in path.parents[:-1]]
        is_in_named_folder = not self.strings.isdisjoint(folders)
        if self._has_name(str(path)) or self._imports(path):
            return Mention.BY_NAME
        if is_clutter(str(path)):
            return Mention.NONE
        is_only_one = self.namesakes[path.name] == 1
        if (is_only_one or is_in_named_folder) and self._has_name(path.name):
            return Mention.BY_NAME
        for pattern in self.patterns:
            is_whole_path = len(PurePosixPath(pattern).parts) == len(path.parts)
            if (is_whole_path or is_in_named_folder) and path.match(pattern):
                return Mention.BY_PATTERN
        if is_in_named_folder and not _ARCHIVE.search(path.name):
            return Mention.BY_FOLDER
        return Mention.NONE

    def _has_name(self, name: str) -> bool:
        """A name with no dot could be any word, so it counts only in quotes."""
        if name in self.strings:
            return True
        spellings = [s for s in (name, name.replace(" ", "%20")) if "." in s and s in self.text]
        alone = r"(?<![\w.-])(?<!\w/){}(?![\w/-]|\.\w)"
        return any(re.search(alone.format(re.escape(s)), self.text) for s in spellings)

    def _imports(self, path: PurePosixPath) -> bool:
        if path.suffix != ".py":
            return False
        module = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
        # Within a package that is imported, a module is also known by its last name.
        package, _, last_name = module.rpartition(".")
        return module in self.modules or (package in self.modules and last_name in self.modules)


def _as_pattern(string: str) -> str:
    """``day_{n}.csv`` as ``day_*.csv``, or "" if the string is no pattern for file names."""
    pattern = re.sub(r"\{[^{}]*\}|%\d*[sd]|\*+", "*", string)
    if re.fullmatch(r"\.[a-z]\w*", pattern):  # as in name + ".csv"
        pattern = f"*{pattern}"
    has_extension = re.search(r"\.[A-Za-z]\w*$", pattern)
    has_folder = re.match(r"[\w-]+/", pattern)
    return pattern if "*" in pattern and (has_extension or has_folder) else ""


def _imported(text: str) -> set[str]:
    """The dotted names that the text imports, with the packages above them."""
    modules = set()
    for package, listed in _IMPORT.findall(text):
        for name in re.findall(r"[\w.*]+", listed):
            parts = f"{package}.{name}".strip(".").split(".")
            modules |= {".".join(parts[:end]) for end in range(1, len(parts) + 1)}
    return modules
