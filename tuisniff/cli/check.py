"""The `check` command, which judges images or recordings against good ones.

An `Inspector` learns the good files, and then gives each suspect (a file to judge) a score and a verdict. It
uses an error map, which predicts each pixel from those around it and shows where that fails.
"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tuisniff.cli.options import app, parse_assignments
from tuisniff.cli.reporting import progress_bar, warn
from tuisniff.core.errors import UserError, explain, printable
from tuisniff.core.files import check_writable, expand

if TYPE_CHECKING:
    from tuisniff.core.parameters import Settings
    from tuisniff.studies.check import Inspector


@app.command("check")
def check(
    good_folder: Annotated[
        Path, Argument(metavar="GOOD_FOLDER", help="Good images, or good recordings: at least 3.")
    ],
    suspects: Annotated[list[Path], Argument(metavar="SUSPECT", help="Files to judge, or folders of them.")],
    out: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write each error map here. Nothing is overwritten.")
    ] = None,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Set a parameter of the error map.")
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print a JSON list, with an object for each file.")
    ] = False,
) -> int:
    """Judge images or recordings against a folder of good ones.

    Each suspect gets a score and a verdict: good, suspect, or unsure if planted faults went unseen.
    What is learned is kept until the good files change. The exit status is 0 if every file could be judged.
    """
    from tuisniff.core.parameters import Parameters
    from tuisniff.models.errormap import ErrorMap
    from tuisniff.stimuli.folders import good_files
    from tuisniff.studies.check import suspects_in

    tunable = Parameters(*(parameter for parameter in ErrorMap.PARAMETERS if parameter.name != "rule"))
    settings = tunable.parse(parse_assignments(changes))
    good_folder = expand(str(good_folder))
    suspects = [expand(str(path)) for path in suspects]
    good = good_files(good_folder, suspects)
    files = list(suspects_in(suspects))
    errors = [error for _, error in files]
    if all(errors) and not as_json:  # there is nothing to judge, so do not spend time on learning
        for error in errors:
            warn(error)
        return 1
    if out:
        _prepare_map_folder(out, good_folder)
    inspector = _load_or_train(good_folder, good, settings)
    _warn_of_subfolders(good_folder, good)
    reports = _judge_and_print(inspector, files, out, as_json)
    return 1 if any("error" in report for report in reports) else 0


def _warn_of_subfolders(good_folder: Path, good: list[Path]) -> None:
    """Name on standard error the subfolders that any of the `good` files came from."""
    subfolders = {str(path.parent.relative_to(good_folder)) for path in good} - {"."}
    if subfolders:
        warn(f"these subfolders were learned as good: {', '.join(sorted(subfolders))}")


def _judge_and_print(
    inspector: "Inspector", files: list[tuple[Path, str]], out: Path | None, as_json: bool
) -> list[dict[str, Any]]:
    """Print and return a report on each file, and write its error map in `out` if that is given.

    `files` pairs each path with the reason why it cannot be read, or with "" if it can.
    """
    reports = []
    has_heading = False
    for path, error in files:
        report = {"file": str(path), "error": error} if error else inspector.report(path, out)
        reports.append(report)
        if "error" in report:
            warn(report["error"])
        elif not as_json:
            if not has_heading:
                print(_heading(report, good_count=len(inspector.fingerprints)))  # a hash for each file
                has_heading = True
            print(_verdict_line(report))
    if as_json:
        print(json.dumps(reports))
    return reports


def _load_or_train(folder: Path, paths: list[Path], settings: "Settings") -> "Inspector":
    """Return an inspector for these good files: from the cache, or else newly trained and then cached."""
    from tuisniff.stimuli.recordings import load_recordings
    from tuisniff.studies.check import Inspector, cache

    cache_path = cache.path_for(paths, settings)
    if state := cache.load(cache_path):
        return Inspector.from_state(state, settings)
    with progress_bar(1) as show_progress:
        good = load_recordings(folder, colour=True, paths=paths)
        inspector = Inspector.learn(good, show_progress, settings)
    try:
        cache.store(inspector.state(), cache_path)
    except OSError as error:
        warn(f"what was learned is not kept for next time: {explain(error)}")
    return inspector


def _heading(report: dict[str, Any], good_count: int) -> str:
    """Return the line above the verdicts, which gives the threshold and how far to trust it."""
    from tuisniff.labs.anomaly.detector import FEW_GOOD_FILES

    parts = [f"Threshold {report['threshold']:.1f}, from {good_count:,} good files"]
    if report["caught"] is not None:  # the share of artificial faults that were detected in a self-test
        parts.append(f"it catches {report['caught']:.0%} of faults planted on them")
    if good_count < FEW_GOOD_FILES:
        parts.append(f"with fewer than {FEW_GOOD_FILES}, faint faults often pass")
    return "; ".join(parts)


def _prepare_map_folder(out: Path, good_folder: Path) -> None:
    """Create the folder that `--out` names, or raise a UserError if maps cannot go there."""
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file; --out takes a folder")
    if out.exists() and out.samefile(good_folder):
        raise UserError("the good folder is no place for maps; give --out another folder")
    out.mkdir(parents=True, exist_ok=True)
    check_writable(out / ".errors.png")


def _verdict_line(report: dict[str, Any]) -> str:
    """Return a file's verdict, score and name, then what is wrong with it, any caution, and its map."""
    notes = [note for note in (report["trouble"], report["caution"]) if note]
    if report["map"]:
        notes.append(f"map: {report['map']}")
    line = f"{report['verdict']:<7} {report['score']:8.1f}  {report['file']}  {'; '.join(notes)}"
    return printable(line.rstrip())
