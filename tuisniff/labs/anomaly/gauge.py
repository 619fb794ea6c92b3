"""The verdict's pane: a gauge of log scores, with the threshold and a needle for the image in view.

It belongs to the anomaly lab. A `Finding` is the verdict on one image: it is `suspect` if its `score` is
above the `threshold`. Its `doubt`, if not empty, says why an image that passes is "unsure" and not "good". A
`Span` is text for the terminal, alone or as (text, colour) or (text, colour, background).
"""

import math

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import EIGHTHS
from tuisniff.drawing.colours import BORDER, BRIGHT, DARK, DIM, GOLD, ORANGE, TEAL, TEXT
from tuisniff.labs.anomaly.panes import paint_blank
from tuisniff.labs.anomaly.verdict import Finding

GAUGE_ENDS = (-1.5, 2.0)  # in doublings from the threshold
WIDE_GAUGE_ENDS = (-5.0, 4.0)  # the texture layer's scores are further apart
FULL_BAR = 3  # the fewest images for which a bar of the histogram has the whole height
WIDTH_FOR_SCORE_LABEL = 29
WIDTH_FOR_THRESHOLD_LABEL = 35
HEIGHT_FOR_LABELS = 4
BADGES = {"good": (" ✓ GOOD ", TEAL), "suspect": (" ✗ SUSPECT ", ORANGE), "unsure": (" ? UNSURE ", GOLD)}


def format_score(score: float) -> str:
    """Write a score in a few cells, such as 12.3, 3012 or 4e5."""
    if score < 1000:
        return f"{score:.1f}"
    if score < 100_000:
        return f"{score:.0f}"
    return f"{score:.0e}".replace("+0", "")


def badge(finding: Finding) -> Span:
    """Return the verdict as a word on a coloured ground."""
    words, colour = BADGES[finding.verdict]
    return words, DARK, colour


def paint_verdict(canvas: Canvas, finding: Finding | None, unseen: np.ndarray, wide: bool) -> Text:
    """Paint the verdict, a histogram and under that the gauge, and return the pane's legend.

    The histogram is of `unseen`, the scores of good images that were never learned. A `wide` gauge covers the
    larger range of scores that the texture layer, the detector for pictures, gives.
    """
    if finding is None:
        return paint_blank(canvas, "none until it has learned")
    width = max(canvas.width - 2, 2)
    ends = WIDE_GAUGE_ENDS if wide else GAUGE_ENDS

    def x_of(scores: np.ndarray | float) -> np.ndarray:
        """Return the canvas column at which each score falls on the gauge."""
        doublings = np.log2(np.maximum(scores, 1e-9) / finding.threshold)
        return 1 + np.interp(doublings, ends, (0, width - 1)).round().astype(int)

    threshold_x = int(x_of(finding.threshold))
    # The needle never shares the threshold's cell, so that its side can always be seen.
    needle_x = int(x_of(finding.score))
    needle_x = max(needle_x, threshold_x + 1) if finding.suspect else min(needle_x, threshold_x - 1)
    has_labels = canvas.height >= HEIGHT_FOR_LABELS
    gauge_y = canvas.height - 2 if has_labels else canvas.height - 1

    canvas.centre(0, _headline(finding, width))
    _paint_histogram(canvas, gauge_y, np.bincount(x_of(unseen)), threshold_x)
    passing = ("━" * (threshold_x - 1), GOLD if finding.doubt else TEAL)
    failing = ("━" * (width - threshold_x), ORANGE)
    canvas.text(1, gauge_y, [passing, ("╋", TEXT), failing])
    canvas.text(needle_x, gauge_y, "●", BRIGHT)
    if has_labels:
        canvas.text(1, gauge_y + 1, "unsure" if finding.doubt else "good", DIM)
        canvas.text(width + 1 - len("suspect"), gauge_y + 1, "suspect", DIM)
        if width >= WIDTH_FOR_THRESHOLD_LABEL:
            canvas.text(threshold_x - len("threshold") // 2, gauge_y + 1, "threshold", DIM)
    return [
        ("■", BORDER),
        " good ones  ",
        ("●", BRIGHT),
        " this one" if width >= WIDTH_FOR_SCORE_LABEL else " this",
    ]


def _headline(finding: Finding, width: int) -> list[Span]:
    """Return the top line: the verdict's badge, and the score compared with the threshold."""
    _, colour = BADGES[finding.verdict]
    label = " score " if width >= WIDTH_FOR_SCORE_LABEL else " "
    relation = ">" if finding.suspect else "<"
    return [
        badge(finding),
        (label, DIM),
        (format_score(finding.score), colour),
        f" {relation} {format_score(finding.threshold)}",
    ]


def _paint_histogram(canvas: Canvas, gauge_y: int, counts: np.ndarray, threshold_x: int) -> None:
    """Stand a bar on the gauge for the count at each x, and a dotted line at the threshold."""
    rows_above = 2 if gauge_y > 4 else 1  # the headline and, given room, a blank row
    height = max(gauge_y - rows_above, 0)
    for x in np.flatnonzero(counts).tolist():
        eighths = max(round(8 * height * counts[x] / max(counts.max(), FULL_BAR)), 1)
        for row in range(min(math.ceil(eighths / 8), height)):
            block = chr(EIGHTHS[min(eighths - 8 * row, 8)])  # a block that fills so many eighths of a cell
            canvas.text(x, gauge_y - 1 - row, block, BORDER)
    for row in range(height):
        canvas.text(threshold_x, gauge_y - 1 - row, "┊", TEXT)
