"""The `check` command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tuisniff.cli.options import app, check_target, pairs
from tuisniff.cli.reporting import progress_bar, warn
from tuisniff.core.errors import UserError, explain, printable
from tuisniff.core.files import expand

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
    settings = tunable.parse(pairs(changes or []))
    good_folder = expand(str(good_folder))
    suspects = [expand(str(path)) for path in suspects]
    good = good_files(good_folder, suspects)
    found = list(suspects_in(suspects))
    if all(error for _, error in found) and not as_json:  # not worth learning for
        for _, error in found:
            warn(error)
        return 1
    if out:
        _make_room(out, good_folder)
    inspector = _inspector(good_folder, good, settings)
    if subfolders := sorted({str(path.parent.relative_to(good_folder)) for path in good} - {"."}):
        warn(f"these subfolders were learned as good: {', '.join(subfolders)}")
    reports = []
    headed = False
    for path, error in found:
        report = {"file": str(path), "error": error} if error else inspector.report(path, out)
        reports.append(report)
        if "error" in report:
            warn(report["error"])
        elif not as_json:
            if not headed:
                print(_heading(report, len(inspector.fingerprints)))
                headed = True
            print(_line(report))
    if as_json:
        print(json.dumps(reports))
    return int(any("error" in report for report in reports))


def _inspector(folder: Path, paths: list[Path], settings: "Settings") -> "Inspector":
    from tuisniff.stimuli.recordings import load_recordings
    from tuisniff.studies.check import Inspector, kept

    place = kept.place_for(paths, settings)
    if state := kept.recall(place):
        return Inspector.from_state(state, settings)
    with progress_bar(1) as advanced:
        inspector = Inspector.learn(load_recordings(folder, True, paths), advanced, settings)
    try:
        kept.keep(inspector.state(), place)
    except OSError as error:
        warn(f"what was learned is not kept for next time: {explain(error)}")
    return inspector


def _heading(report: dict[str, Any], files: int) -> str:
    from tuisniff.labs.anomaly.detector import FEW

    parts = [f"Threshold {report['threshold']:.1f}, from {files:,} good files"]
    if report["caught"] is not None:
        parts.append(f"it catches {report['caught']:.0%} of faults planted on them")
    if files < FEW:
        parts.append(f"with fewer than {FEW}, faint faults often pass")
    return "; ".join(parts)


def _make_room(out: Path, good_folder: Path) -> None:
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file; --out takes a folder")
    if out.exists() and out.samefile(good_folder):
        raise UserError("the good folder is no place for maps; give --out another folder")
    out.mkdir(parents=True, exist_ok=True)
    check_target(out / ".errors.png")


def _line(report: dict[str, Any]) -> str:
    notes = filter(None, (report["trouble"], report["caution"], report["map"] and f"map: {report['map']}"))
    line = f"{report['verdict']:<7} {report['score']:8.1f}  {report['file']}  {'; '.join(notes)}"
    return printable(line.rstrip())
