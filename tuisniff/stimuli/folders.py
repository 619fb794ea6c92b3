"""Lists the pictures or sounds to learn or judge in a folder, as people keep or publish them.

They are for an anomaly detector, which learns from good files, meaning those without faults. A suspect is a
file or folder that it is then asked to judge. An error map is a picture that this program writes of where a
suspect looks wrong.
"""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.stimuli.images import files_in, image_suffixes
from tuisniff.stimuli.reading import naming_in_errors
from tuisniff.stimuli.sounds import SOUND_SUFFIXES

MAX_FILES = 2_000
MAP_ENDING = ".errors.png"  # of the error maps that this program writes
# What published sets call the subfolders that must not be learned as good.
NOT_GOOD = re.compile(
    r"""
    (test[-_ ])?
    ( bad | faulty | faults | defects? | defective | anomal\w+ | abnormal | reject\w* | ng | nok
    | ground.?truth | masks? )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A subfolder that is marked as good implies that those beside it are not.
GOOD = re.compile(
    r"""
    (?! no[tn]?[-_ ] )  # but not `not_ok`
    (.*[-_ ])?          # as in `line1_good`
    ( good | ok | okay | normal | pass(ed)? | train(ing)? )
    ([-_ \d].*)?        # as in `good2`
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Pictures and recordings of kinds that are not read, which must not pass for having been judged.
UNREAD = {".heic", ".heif", ".avif", ".jxl", ".svg", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".dcm", ".exr"}
UNREAD |= {".m4a", ".aac", ".wma", ".opus", ".amr", ".caf", ".3gp", ".mp4", ".mov", ".webm"}


def is_sound(path: Path) -> bool:
    return path.suffix.lower() in SOUND_SUFFIXES


def is_readable(path: Path) -> bool:
    return is_sound(path) or path.suffix.lower() in image_suffixes()


def files_under(folder: Path, every: bool = False) -> Iterator[Path]:
    """Yield a folder's pictures and recordings, then its subfolders'. Skip error maps and hidden files.

    Files come in natural order (2 before 10). `every` adds linked subfolders, and the kinds of file that
    cannot be read.
    """

    def fail(error: OSError) -> None:
        """Stop at a folder that cannot be listed, which `os.walk` would otherwise skip."""
        raise error

    suffixes = image_suffixes() | SOUND_SUFFIXES | (UNREAD if every else set())
    seen = set(folder.resolve().parents)
    for parent, subfolders, _ in os.walk(folder, onerror=fail, followlinks=every):
        real = Path(parent).resolve()
        if real in seen:  # links may run in a circle
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield from (path for path in files_in(Path(parent), suffixes) if not path.name.endswith(MAP_ENDING))


def good_files(folder: Path, suspects: Sequence[Path] = ()) -> list[Path]:
    """Return the files to learn, without any suspects that are kept in a subfolder of the good ones."""
    with naming_in_errors(folder):
        if folder.is_file():
            raise UserError("it is one file; give a folder of good images or recordings")
        excluded = _suspects_in_subfolders(folder, suspects)
        found = (path.relative_to(folder) for path in files_under(folder))
        wanted = (path for path in found if excluded.isdisjoint([path, *path.parents]))
        paths = list(islice(wanted, MAX_FILES + 1))
        subfolders = {parent for path in paths for parent in path.parents[:-1]}
        _refuse_subfolders_of_faults(folder, sorted(subfolders))
        if not paths:
            raise UserError("the folder holds no images or recordings")
        if len(paths) > MAX_FILES:
            raise UserError(f"the folder holds more than {MAX_FILES:,} files; choose at most that many")
        if len(set(map(is_sound, paths))) > 1:
            raise UserError("the folder holds both images and recordings; keep one kind in it")
    return [folder / path for path in paths]


def _suspects_in_subfolders(folder: Path, suspects: Sequence[Path]) -> set[Path]:
    """Return the suspects that are subfolders of `folder` or lie in one, relative to it."""
    root = folder.resolve()
    inside = [path for path in map(Path.resolve, suspects) if root in path.parents]
    return {path.relative_to(root) for path in inside if path.is_dir() or path.parent != root}


def _refuse_subfolders_of_faults(folder: Path, subfolders: list[Path]) -> None:
    """Refuse a subfolder that is named as faulty, or lies beside one named as good. Suggest a good one.

    `subfolders` are relative to `folder`.
    """
    good = [path for path in subfolders if GOOD.fullmatch(path.name)]
    best = max(good, key=lambda path: ("train" in str(path).lower(), len(path.parts)), default=None)
    parents_of_good = {path.parent for path in good}
    for path in subfolders:
        if NOT_GOOD.fullmatch(path.name) or (path.parent in parents_of_good and path not in good):
            advice = folder / best if best else "only good files"
            raise UserError(f"its subfolder {path} would be learned as good; give {advice}")
