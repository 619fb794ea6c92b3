"""A figure that cannot be read, or a measure that has no meaning, is never passed over in silence."""

import numpy as np
import pytest

from tuisniff.cli import main


def log_with(path, odd, unit=""):
    cells = [f"{100 + row % 7}{unit}" for row in range(60)]
    cells[50] = odd
    rows = [f"2024-03-01 10:{minute:02}:00,{cell}" for minute, cell in enumerate(cells)]
    path.write_text("\n".join(["time,value", *rows]), encoding="utf-8")
    return str(path)


@pytest.mark.parametrize(
    ("odd", "unit"),
    [("1m30s", " ms"), ("1 min 30 s", " ms"), ("00:01:30", ""), (">1000", ""), ("inf", ""), ("900 $", " €")],
)
def test_watch_fails_if_it_skipped_a_figure_and_the_lab_refuses_it(tmp_path, capsys, odd, unit):
    log = log_with(tmp_path / "log.csv", odd, unit)
    assert main(["watch", log]) == 1
    assert "an incident may be missed" in capsys.readouterr().err
    assert main(["run", "series", "--data", log, "--steps", "1"]) == 1
    assert "line 52" in capsys.readouterr().err


@pytest.mark.parametrize("lab", ["bank", "stack"])
@pytest.mark.parametrize("labelled", [False, True])
def test_points_are_never_held_and_have_an_accuracy_only_with_labels(tmp_path, capsys, lab, labelled):
    points = np.random.default_rng(0).normal(size=(30, 3)).round(3)
    rows = [",".join([*map(str, point), *["ab"[row % 2]] * labelled]) for row, point in enumerate(points)]
    (tmp_path / "points.csv").write_text("\n".join(rows))
    assert main(["run", lab, "--data", str(tmp_path / "points.csv"), "--steps", "50"]) == 0
    printed = capsys.readouterr().out.split()
    assert "held" not in printed
    assert ("accuracy" in printed) == labelled
