"""Finding what a class handed in: in folders, behind links, and inside zips.

Each student hands in a save: a .sniff file that records their attempt at a mission (a puzzle). This module
lists those files for the `mark` command, and gives a reason for everything else that it finds.
"""

import shutil
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tuisniff.core.errors import UserError, explain

MOST_FILES = 5000
MOST_UNPACKED = 2**31  # bytes, from all the zips together
LARGEST_MEMBER = 2**28  # bytes
DEEPEST_ZIP = 4  # how many may lie one inside another
LITTER = ("__MACOSX", "Thumbs.db", "desktop.ini")
DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype"}  # by which a .docx or an .odt is known
SAVE_PARTS = {"about.json", "session.json"}  # by which a save is known
ZIP_START = b"PK\x03\x04"
ENCRYPTED_FLAG = 0x1  # of a member of a zip
UTF8_FLAG = 0x800
NOT_A_SAVE = "it is not a tuisniff session"


class HandIn(NamedTuple):
    """A file to mark or, if there is no `path`, something with a `problem`."""

    name: str  # its path from the folder, in which a zip counts as a folder
    path: Path | None = None
    problem: str = ""


def gather(source: Path, scratch: Path, ignored: Collection[Path] = ()) -> list[HandIn]:
    """List all that is in a folder or a zip, in order of name. Zips are unpacked into `scratch`."""
    search = _Search(scratch, {path.resolve() for path in ignored})
    if source.is_dir():
        found = search.folder(PurePosixPath(), source, above=())
    elif source.is_file() and zipfile.is_zipfile(source):
        found = search.file(PurePosixPath(), source, depth=0)
    else:
        raise UserError(f"{source} is not a folder or a zip")
    hand_ins = []
    for hand_in in found:
        if hand_in.name == ".":  # the source itself
            hand_in = hand_in._replace(name=source.name)
        hand_ins.append(hand_in)
        if len(hand_ins) > MOST_FILES:
            raise UserError(f"{source} holds over {MOST_FILES:,} files; mark it in parts")
    if not hand_ins:
        raise UserError(f"{source} holds no files to mark")
    return sorted(hand_ins, key=lambda hand_in: hand_in.name.split("/"))


class _Search:
    """Walks through folders and zips, and keeps count of how much it has unpacked."""

    def __init__(self, scratch: Path, ignored: set[Path]) -> None:
        self._scratch = scratch
        self._ignored = ignored
        self._unpacked_files = 0
        self._unpacked_bytes = 0

    def folder(self, name: PurePosixPath, path: Path, above: tuple[Path, ...]) -> Iterator[HandIn]:
        """Yield the hand-ins in a folder. `above` has the folders that led here, with links resolved."""
        real = path.resolve()
        if any(folder.is_relative_to(real) for folder in above):
            yield _refused(name, "it is a link to a folder that holds it, so it was not followed")
            return
        for entry in sorted(path.iterdir()):
            if not _is_litter(entry.name):
                yield from self._entry(name / entry.name, entry, (*above, real))

    def _entry(self, name: PurePosixPath, path: Path, above: tuple[Path, ...]) -> Iterator[HandIn]:
        """Yield the hand-ins at one path in a folder, or why it cannot be read."""
        try:
            if (path.is_dir() or path.is_file()) and path.resolve() in self._ignored:
                return
            if path.is_dir():
                yield from self.folder(name, path, above)
            elif path.is_file():
                yield from self.file(name, path, depth=0)
            elif path.is_symlink() and not path.exists():
                yield _refused(name, "it is a link that leads nowhere")
            else:
                yield _refused(name, "it is not an ordinary file")
        except OSError as error:
            yield _refused(name, f"it cannot be read: {error.strerror or explain(error)}")

    def file(self, name: PurePosixPath, path: Path, depth: int) -> Iterator[HandIn]:
        """Yield a file if it is a save, or its hand-ins if it is a zip. It lies inside `depth` zips.

        A save is a zip too, and files get renamed, so each is known by what it holds.
        """
        with path.open("rb") as file:
            begins_as_zip = file.read(len(ZIP_START)) == ZIP_START
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            yield _refused(name, "it is truncated or damaged" if begins_as_zip else NOT_A_SAVE)
            return
        with archive:
            parts = set(archive.namelist())
            if parts >= SAVE_PARTS:
                yield HandIn(str(name), path)
            elif parts & DOCUMENT_PARTS:
                yield _refused(name, NOT_A_SAVE)
            elif depth == DEEPEST_ZIP:
                yield _refused(name, f"it is a zip inside {DEEPEST_ZIP} others, which is too deep")
            else:
                yield from self._zip(name, archive, depth)

    def _zip(self, name: PurePosixPath, archive: zipfile.ZipFile, depth: int) -> Iterator[HandIn]:
        """Yield the hand-ins among the members of a zip."""
        members = [member for member in archive.infolist() if _is_wanted(member)]
        if not members:
            yield _refused(name, "it is a zip with no files in it")
        elif len(members) > MOST_FILES:
            yield _refused(name, f"it is a zip of over {MOST_FILES:,} files")
        else:
            for member in members:
                yield from self._member(name.joinpath(*_parts_of(member)), archive, member, depth)

    def _member(
        self, name: PurePosixPath, archive: zipfile.ZipFile, member: zipfile.ZipInfo, depth: int
    ) -> Iterator[HandIn]:
        """Unpack one member of a zip, and yield the hand-ins in it, or why that failed."""
        try:
            path = self._unpack(archive, member)
        except UserError as error:
            yield _refused(name, str(error))
        except OSError as error:
            yield _refused(name, f"it cannot be unpacked: {error.strerror or explain(error)}")
        except NotImplementedError:
            yield _refused(name, "it is compressed in a way that cannot be read; unzip it first")
        except Exception:  # zipfile and each of its decompressors fail in their own ways
            yield _refused(name, "its zip is damaged")
        else:
            yield from self.file(name, path, depth + 1)

    def _unpack(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Path:
        """Write a member to the scratch folder under a number, so that no name in a zip decides where."""
        if member.flag_bits & ENCRYPTED_FLAG:
            raise UserError("its zip has a password")
        with archive.open(member) as packed:  # which reads no more than `file_size`
            if packed.read(len(ZIP_START)) != ZIP_START:
                raise UserError(NOT_A_SAVE)
            if member.file_size > LARGEST_MEMBER:
                raise UserError(f"it unpacks to over {LARGEST_MEMBER >> 20} MB; unzip it first")
            if self._unpacked_bytes + member.file_size > MOST_UNPACKED:
                raise UserError(
                    f"the zips unpack to over {MOST_UNPACKED >> 30} GB in all; mark them in parts"
                )
            self._unpacked_bytes += member.file_size
            self._unpacked_files += 1
            path = self._scratch / f"{self._unpacked_files}.sniff"
            with path.open("xb") as file:
                file.write(ZIP_START)
                shutil.copyfileobj(packed, file)
        return path


def _refused(name: PurePosixPath, problem: str) -> HandIn:
    """Return the entry for something that cannot be marked, with the reason."""
    return HandIn(str(name), problem=problem)


def _is_litter(name: str) -> bool:
    """Whether a file is hidden, or is one that an operating system leaves about."""
    return name.startswith(".") or name in LITTER


def _is_wanted(member: zipfile.ZipInfo) -> bool:
    """Whether a member of a zip is a file, and no part of its path is litter."""
    parts = _parts_of(member)
    is_folder = member.filename.endswith(("/", "\\"))
    return bool(parts) and not is_folder and not any(map(_is_litter, parts))


def _parts_of(member: zipfile.ZipInfo) -> list[str]:
    """Split a member's path into its folders and name. Zips from Windows may use backslashes."""
    name = member.filename
    if not member.flag_bits & UTF8_FLAG:  # macOS writes UTF-8 without setting the flag for it
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
