"""Keep a student's folder up to date with the installed course, and lose none of their work."""

import hashlib
import itertools
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...base.saving import replacing, write_text
from ...base.versions import check_format_version
from .materials import copy_missing

#: The fingerprints of each version that the folder was given, by file, oldest first.
MANIFEST = ".handed_out.json"
#: Release 0.1.0 wrote no manifest. This is the one that it would have written.
FIRST_MANIFEST = Path(__file__).with_name("handed_out_0_1_0.json")
VERSION = 1
EARLIER = "earlier"


@dataclass(frozen=True)
class Update:
    """What happened, by path in the folder. A retired lesson has its new place, if it was kept."""

    added: list[Path]
    updated: list[Path] = field(default_factory=list)
    beside: dict[Path, Path] = field(default_factory=dict)
    retired: dict[Path, Path | None] = field(default_factory=dict)


def update_folder(files: dict[Path, Path], folder: Path) -> Update:
    """Add what is missing, replace what is as handed out, and put new versions beside the rest.

    A lesson that the course no longer has is removed or, if changed, moved to ``earlier/``.
    A lab is never removed.
    """
    given = _read_manifest(folder)
    done = Update(copy_missing(files, folder))
    for name, original in files.items():
        versions = given.setdefault(name.as_posix(), [])
        new = fingerprint(original)
        present = fingerprint(folder / name)
        was_given_last_time = versions[-1:] == [new]
        if present != new and present in versions:
            _copy(original, folder / name)
            done.updated.append(name)
        elif present != new and not was_given_last_time:
            done.beside[name] = _free_name_beside(name, folder, [new, *versions])
            _copy(original, folder / done.beside[name])
        if new in versions:
            versions.remove(new)
        versions.append(new)

    for name in sorted(set(map(Path, given)) - files.keys()):
        if name.suffix == ".ipynb" and len(name.parts) == 1:
            _retire(folder, name, given.pop(name.name), done)
    write_text(json.dumps({"version": VERSION, "files": given}, indent=1), folder / MANIFEST)
    return done


def fingerprint(path: Path) -> str:
    """Of a notebook, only its cells' text counts, so that running it does not change it."""
    if not path.exists():
        return ""
    if not path.is_file():
        return "not a file"
    content = path.read_bytes()
    if path.suffix == ".ipynb":
        with suppress(ValueError, KeyError, TypeError):
            sources = ("".join(cell["source"]) for cell in json.loads(content)["cells"])
            content = json.dumps([source for source in sources if source.strip()]).encode()
    return hashlib.sha256(content).hexdigest()


def _read_manifest(folder: Path) -> dict[str, list[str]]:
    """Without a sound one, more files pass for the student's work, which is the safe side."""
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        version = stored["version"]
    except (OSError, ValueError, KeyError, TypeError):
        return _first_manifest()
    check_format_version(version, VERSION, folder / MANIFEST)
    if not isinstance(stored.get("files"), dict):
        return _first_manifest()
    return stored["files"]


def _first_manifest() -> dict[str, list[str]]:
    return json.loads(FIRST_MANIFEST.read_bytes())["files"]


def _free_name_beside(name: Path, folder: Path, handed_out: list[str]) -> Path:
    """The first of NAME.new, NAME.new-2 and so on that holds none of the student's work."""
    replaceable = {"", *handed_out}
    candidates = _numbered(name, ".new")
    return next(path for path in candidates if fingerprint(folder / path) in replaceable)


def _retire(folder: Path, name: Path, versions: list[str], done: Update) -> None:
    present = fingerprint(folder / name)
    if present in versions:
        (folder / name).unlink()
        done.retired[name] = None
    elif present:
        kept = next(p for p in _numbered(EARLIER / name, "") if not (folder / p).exists())
        (folder / EARLIER).mkdir(exist_ok=True)
        (folder / name).rename(folder / kept)
        done.retired[name] = kept


def _numbered(name: Path, tag: str) -> Iterator[Path]:
    yield name.with_stem(f"{name.stem}{tag}")
    for number in itertools.count(2):
        yield name.with_stem(f"{name.stem}{tag}-{number}")


def _copy(original: Path, target: Path) -> None:
    with replacing(target) as scratch:
        scratch.write_bytes(original.read_bytes())
