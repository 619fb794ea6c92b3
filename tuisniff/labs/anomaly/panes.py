"""Painters for the verdict, the good images and one node."""

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import EIGHTHS
from tuisniff.drawing.colours import (
    BORDER,
    BRIGHT,
    DARK,
    DIM,
    DIVERGING,
    FADED,
    GOLD,
    ORANGE,
    PANEL,
    PINK,
    TEAL,
    TEXT,
    shade,
)
from tuisniff.drawing.layout import key
from tuisniff.drawing.pictures import Picture
from tuisniff.labkit.commands import Command
from tuisniff.labs.anomaly.heatmaps import levels, resample, span
from tuisniff.labs.anomaly.lab import AnomalyLab
from tuisniff.labs.anomaly.verdict import Finding
from tuisniff.stimuli.depth import as_floats

GAUGE = (-1.5, 2.0)  # its ends, in doublings from the threshold
WIDE_GAUGE = (-5.0, 4.0)  # the texture layer's scores are further apart
BADGES = {"good": (" ✓ GOOD ", TEAL), "suspect": (" ✗ SUSPECT ", ORANGE), "unsure": (" ? UNSURE ", GOLD)}


def figure(number: float) -> str:
    return f"{number:.1f}" if number < 1000 else f"{number:.0e}".replace("+0", "")


def badge(finding: Finding) -> Span:
    words, ink = BADGES[finding.verdict]
    return words, DARK, ink


def paint_blank(canvas: Canvas, words: str) -> Text:
    canvas.paragraph((canvas.height - 1) // 2, words, DIM)
    return ""


def paint_verdict(canvas: Canvas, finding: Finding | None, unseen: np.ndarray, wide: bool) -> Text:
    """A gauge of log scores: the held-out good images heaped on it, their threshold, and this image."""
    if finding is None:
        return paint_blank(canvas, "none until it has learned")
    ink = BADGES[finding.verdict][1]
    width = max(canvas.width - 2, 2)

    def place(scores: np.ndarray | float) -> np.ndarray:
        doublings = np.log2(np.maximum(scores, 1e-9) / finding.threshold)
        return 1 + np.interp(doublings, WIDE_GAUGE if wide else GAUGE, (0, width - 1)).round().astype(int)

    limit = int(place(finding.threshold))
    # The needle never shares the threshold's cell, so that its side can always be seen.
    needle = int(place(finding.score))
    needle = max(needle, limit + 1) if finding.suspect else min(needle, limit - 1)
    labelled = canvas.height > 3
    rail = canvas.height - 1 - labelled
    relation = f" {'>' if finding.suspect else '<'} {figure(finding.threshold)}"
    canvas.centre(
        0, [badge(finding), (" score " if width > 28 else " ", DIM), (figure(finding.score), ink), relation]
    )

    rows = max(rail - 1 - (rail > 4), 0)
    counts = np.bincount(place(unseen))
    for x in np.flatnonzero(counts).tolist():
        eighths = max(round(8 * rows * counts[x] / max(counts.max(), 3)), 1)
        for row in range(min(-(-eighths // 8), rows)):
            canvas.text(x, rail - 1 - row, chr(EIGHTHS[min(eighths - 8 * row, 8)]), BORDER)
    for row in range(rows):
        canvas.text(limit, rail - 1 - row, "┊", TEXT)
    canvas.text(
        1,
        rail,
        [("━" * (limit - 1), GOLD if finding.doubt else TEAL), ("╋", TEXT), ("━" * (width - limit), ORANGE)],
    )
    canvas.text(needle, rail, "●", BRIGHT)
    if labelled:
        canvas.text(1, rail + 1, "unsure" if finding.doubt else "good", DIM)
        canvas.text(width - 6, rail + 1, "suspect", DIM)
        if width > 34:
            canvas.text(limit - 4, rail + 1, "threshold", DIM)
    return [("■", BORDER), " unseen good  ", ("●", BRIGHT), " this"]


def paint_good(canvas: Canvas, lab: AnomalyLab, running: bool) -> Text:
    """A page of the images that may be learned: faded if not in use, the latest one's number in gold."""
    good = lab.good
    in_use = lab.settings["use_first"]
    rows = max(canvas.height // 4, 1)
    height = max(canvas.height // rows - 1, 1)
    aspect = good.shape[1] / good.shape[0]
    columns = max(round((canvas.width + 1) / (2 * height * aspect + 1)), 1)
    width = max((canvas.width + 1) // columns - 1, 1)
    left = (canvas.width + 1 - columns * (width + 1)) // 2
    page = rows * columns
    first = (
        0 if running else lab.source.current // page * page
    )  # a page that followed the stream would flicker
    for index in range(first, min(first + page, len(good.learnable))):
        row, column = divmod(index - first, columns)
        card = canvas.window(left + column * (width + 1), row * (height + 1), width, height + 1)
        if index < in_use:
            values = resample(as_floats(good.originals[good.learnable[index]]), (2 * height, width))
            card.pixels(0, 0, levels(values, good.is_sound))
        else:
            values = resample(good.images[good.learnable[index]], (2 * height, width))
            card.pixels(0, 0, shade(values, FADED[::-1], *span(values)))
        label: Span = (f" {index + 1} ", DARK, GOLD) if index == lab.source.current else (str(index + 1), DIM)
        card.centre(height, [label])
        card.answers(Command("pick", {"number": index + 1}))
    return f"{len(good.held_out)} more held out"


def paint_node(canvas: Canvas, weights: np.ndarray, facts: list[tuple[str, str]]) -> Text:
    """A node's annulus, by how far each weight has moved from the plain average that it starts as."""
    present = ~np.isnan(weights)
    departure = np.nan_to_num(weights * present.sum() - 1)
    reach = max(float(np.abs(departure).max()), 0.1)
    canvas.centre(0, "weights vs average", DIM)
    room = canvas.window(0, 1, height=max(canvas.height - len(facts) - 2, 1))
    picture = Picture(room, weights.shape, fill=canvas.width < 2 * len(weights))
    colours = shade(picture.sample(departure), DIVERGING, -reach, reach)
    picture.paint(np.where(picture.sample(present) > 0, colours, PANEL))
    picture.mark(len(weights) // 2, len(weights) // 2, "◆", PINK)
    lines = canvas.window((canvas.width - 30) // 2, canvas.height - len(facts), 30)
    for y, (name, value) in enumerate(facts):
        lines.text(1, y, name, DIM)
        lines.text(lines.width - 1 - len(value), y, value)
    return key(DIVERGING, f"−{reach:.0%}", f"+{reach:.0%}")
