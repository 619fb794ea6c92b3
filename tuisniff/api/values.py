"""Makes a lab's data from values in memory: an array, an array with labels, a DataFrame, or words.

Rows of numbers for a lab that takes patterns are packed directly, so that no column is mistaken for their
labels. Anything else is written to a scratch file and read as a user's file is, so both give the same run.

Rows are pixels if a size is given, or if they make a square of 3x3 or more with like ranges, or are up to 64
wide with at most three different values. Otherwise they are points.
"""

from dataclasses import replace
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from tuisniff.core.errors import UserError, printable
from tuisniff.core.parameters import Settings, Size
from tuisniff.core.state import State
from tuisniff.labkit.registry import LabEntry
from tuisniff.sessions.setup import read
from tuisniff.stimuli.folders import MAX_FILES
from tuisniff.stimuli.patterns.arrays import as_pictures, fills_a_pattern
from tuisniff.stimuli.patterns.measurements import (
    LARGEST,
    MIN_ROWS,
    USUAL_MIN_PIXELS,
    as_points,
    ranges_are_unlike_pixels,
)
from tuisniff.stimuli.patterns.sets import MAX_COLUMNS, MAX_SIDE, Patterns, check_count, named_or_numbered

TITLE = "data"  # what the screen and messages call it, in place of a file's name
MOST_JUDGED = 5000  # rows, by which points are told from pixels
MOVIE_LABS = ("layers", "features")  # whose frames may be in colour
LABELLED_LABS = ("bank", "model")


def read_values(
    entry: LabEntry, values: Any, size: Size | None, column: str | None, wants_patches: bool = False
) -> tuple[State, Settings]:
    """Return values as a lab's data, with the settings that suit it.

    If the user `wants_patches`, a bare array is a photograph, though it could be rows.
    """
    labels = None
    if _is_labelled(values):
        if entry.name not in LABELLED_LABS:
            raise UserError(f"the {entry.name} lab takes no labels; give it X, and not (X, y)")
        values, labels = values
    is_table = isinstance(values, pd.DataFrame) and labels is None  # its headings say which column is what
    wants_patches = wants_patches and labels is None and not is_table
    is_photograph = entry.name in LABELLED_LABS and (wants_patches or _is_photograph(values))
    if entry.name in LABELLED_LABS and not is_table and column is None and not is_photograph:
        return _pack(entry, _patterns(values, labels, size))

    with TemporaryDirectory() as folder:
        path = _write(entry.name, values, Path(folder), is_photograph)
        try:
            return read(entry, path, size, column)
        except UserError as error:
            error.args = (str(error).replace(str(path), TITLE).replace(path.name, TITLE),)
            raise


def _is_labelled(values: Any) -> bool:
    """Whether it is (X, y): a pair, of which the second is flat and the first is not."""
    return isinstance(values, tuple) and len(values) == 2 and _array(values[0]).ndim > 1


def _is_photograph(values: Any) -> bool:
    """Whether it is one colour image, too large to be a stack of patterns that are three pixels wide."""
    shape: tuple[int, ...] = getattr(values, "shape", ())
    return len(shape) == 3 and shape[1] > MAX_SIDE and shape[2] in (3, 4)


def _array(values: Any) -> np.ndarray:
    try:
        return np.asarray(values)
    except ValueError:
        raise UserError("the rows of the data differ in length") from None


def as_numbers(values: Any, axes: tuple[int, ...], wanted: str) -> np.ndarray:
    """Return an array of numbers that has one of these counts of `axes`. `wanted` says that in words."""
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(float), np.nan)
    array = _array(values)
    if array.ndim not in axes or not array.size:
        found = f"an array of shape {array.shape}" if array.ndim else f"a {type(values).__name__}"
        raise UserError(f"the data must be a name, a path or {wanted}, not {found}")
    if array.dtype.kind in "biuf":
        return array
    try:
        return np.where(pd.isna(array), np.nan, array.astype(object)).astype(float)
    except (TypeError, ValueError):
        raise UserError("the data holds values that are not real numbers") from None


# Patterns


def _patterns(values: Any, labels: Any, size: Size | None) -> Patterns:
    """Return pictures or points, named after their `labels` if there are any."""
    array = as_numbers(values, (2, 3), "an array of (rows, columns) or (count, height, width)")
    names = [""] * len(array) if labels is None else _class_names(labels, len(array))
    if array.ndim == 2 and size is None and _holds_points(array):
        check_count(len(array), array.shape[1])
        if (np.abs(array.astype(float)) >= LARGEST).any():
            raise UserError("some of the data's values are infinite, or too large")
        return as_points(array.astype(float), names, headings_of(values, array.shape[1]))
    if array.ndim == 2:
        array = _folded(array, size)
    return replace(as_pictures(array, size), names=named_or_numbered(names))


def _holds_points(rows: np.ndarray) -> bool:
    """Whether the columns are measurements, each with a scale of its own, and not a square of pixels."""
    count = rows.shape[1]
    if count > MAX_SIDE and not fills_a_pattern(count, None):
        return count <= MAX_COLUMNS
    if (
        count > MAX_COLUMNS or len(pd.unique(rows[:MOST_JUDGED].ravel())) <= 3
    ):  # black, white and perhaps a grey
        return False
    if count < USUAL_MIN_PIXELS or not fills_a_pattern(count, None) or np.isnan(rows).any():
        return True
    return len(rows) >= MIN_ROWS and ranges_are_unlike_pixels(rows[:MOST_JUDGED].astype(float))


def _folded(rows: np.ndarray, size: Size | None) -> np.ndarray:
    """Return each row as a picture of that size or, with no size, as a square or else a strip."""
    count = rows.shape[1]
    if size is None and fills_a_pattern(count, None):
        size = isqrt(count), isqrt(count)
    width, height = size or (min(count, MAX_SIDE), 1)
    if width * height != count:
        raise UserError(f"a row has {count:,} values; give a size=(width, height) that holds as many")
    return rows.reshape(-1, height, width)


def _class_names(labels: Any, count: int) -> list[str]:
    """Return each label as text, or "" for one that is missing."""
    array = _array(labels)
    if array.shape not in ((count,), (count, 1)):
        raise UserError(f"y must hold a label for each of the {count:,} rows of X, not shape {array.shape}")
    # `convert_dtypes` turns 1.0 into 1, as it was before a missing label made floats of them all.
    column = pd.Series(array.ravel()).convert_dtypes()
    return ["" if pd.isna(label) else printable(str(label)) for label in column.tolist()]


def headings_of(values: Any, count: int) -> list[str]:
    if isinstance(values, pd.DataFrame):
        return [printable(str(heading))[:40] for heading in values.columns]
    return [f"column {number}" for number in range(1, count + 1)]


def _pack(entry: LabEntry, patterns: Patterns) -> tuple[State, Settings]:
    data, settings = entry.lab_class.SOURCE.packed(patterns, Path(TITLE))
    _, height, width = patterns.values.shape
    return data, {"width": width, "height": height} | settings


# Scratch files


def _write(lab: str, values: Any, folder: Path, is_photograph: bool) -> Path:
    """Write the values in `folder`, as the kind of file that the lab reads, and return its path."""
    stem = folder / TITLE
    if lab == "pooling":
        return _write_words(values, stem.with_suffix(".txt"))
    if lab == "sheet" or is_photograph:
        photograph = as_numbers(values, (2, 3), "one photograph, as (height, width)")
        return _write_image(photograph, stem.with_suffix(".tif"))
    if lab == "anomaly":
        return _write_images(as_numbers(values, (3, 4), "images, as (count, height, width)"), stem)
    if lab == "series" or isinstance(values, pd.DataFrame):
        return _write_table(values, stem.with_suffix(".csv"))
    path = stem.with_suffix(".npy")
    axes = (2, 3, 4) if lab in MOVIE_LABS else (2, 3)
    np.save(path, as_numbers(values, axes, "an array of (count, height, width)"))
    return path


def _write_words(words: Any, path: Path) -> Path:
    is_list = isinstance(words, list | tuple | np.ndarray | pd.Series)
    if not is_list or not all(isinstance(word, str | int | np.integer) for word in words):
        raise UserError("the pooling lab takes a name, a path or a list of words; numbers are for `series`")
    words = list(map(str, words))
    are_notes = all(any(map(str.isdigit, word)) for word in words)
    is_running_text = are_notes or len(set(words)) < len(words)  # a list has no word twice
    path.write_text((" " if is_running_text else "\n").join(words), encoding="utf-8", errors="replace")
    return path


def _write_image(image: np.ndarray, path: Path) -> Path:
    if image.ndim == 3 and (image.shape[2] not in (3, 4) or image.dtype != np.uint8):
        raise UserError("an image is (height, width) or, in colour, (height, width, 3) of uint8")
    Image.fromarray(image if image.dtype == np.uint8 else image.astype(np.float32)).save(path)
    return path


def _write_images(images: np.ndarray, folder: Path) -> Path:
    if len(images) > MAX_FILES:
        raise UserError(f"there may be at most {MAX_FILES:,} images, not {len(images):,}")
    folder.mkdir()
    for number, image in enumerate(images, 1):
        _write_image(image, folder / f"{number}.tif")
    return folder


def _write_table(values: Any, path: Path) -> Path:
    """Write a CSV file. Times in the index are a column of it, and any other index is left out."""
    if not isinstance(values, pd.DataFrame | pd.Series):
        values = pd.DataFrame(as_numbers(values, (1, 2), "an array of one value for each row"))
    table = pd.DataFrame(values)
    if isinstance(table.columns, pd.RangeIndex):  # headings that are numbers would be read as a row
        table = table.rename(columns=lambda number: f"column {number + 1}")
    has_times = isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex)
    table.to_csv(path, index=has_times, index_label="time", na_rep="NaN")
    return path
