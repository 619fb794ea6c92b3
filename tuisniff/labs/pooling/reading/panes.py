"""Paints the panes of running text: the page, the words found, the next symbol's chances, and the tape.

A *cut* is a step at which the upper layer changed, and so began a word. A *column* is a group of cells, and a
*raster* plots some of a layer's columns against time. A painter that returns `Text` returns the legend for
its pane's bottom edge.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BLUE, BORDER, BRIGHT, DARK, DIM, GOLD, TEAL, TEXT
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Viewport
from tuisniff.labs.pooling import maps
from tuisniff.labs.pooling.layer_panes import first_that_fits
from tuisniff.labs.pooling.reading.lab import JOINT, ReadingLab
from tuisniff.labs.pooling.reading.words import SIGHTINGS, FoundWords, cut_words
from tuisniff.models.pooler import Column, changes
from tuisniff.stimuli.sequences import GAP

PARAGRAPH = 2048  # steps. Lines are wrapped from each multiple of it, so that they stay as they were laid
WRONG = 0xD787FF
WORD_WIDTH = 17  # of one entry in the list of words
LONGEST_PITCH = 4  # cells to a step on the tape
ROWS_PER_COLUMN = 5  # a raster draws one of the active columns for so many rows of pixels


def shown(name: str, has_tokens: bool = False) -> str:
    """Return a symbol in a form that can be seen on its own."""
    if name == GAP:
        return "↵" if has_tokens else "␣"
    return name if length(name) else "◌" + name


def spelled(lab: ReadingLab, symbols: np.ndarray) -> str:
    between = JOINT if lab.source.has_tokens else ""
    return between.join(lab.source.alphabet[symbol] for symbol in symbols.tolist())


def paint_page(canvas: Canvas, lab: ReadingLab) -> Text:
    """Paint the latest lines, with a space at each cut. A word's colour says whether it is the text's."""
    letters = lab.letters()
    words = cut_words(letters)
    if not len(words.begins):
        canvas.centre(canvas.height // 2, "the text will pass here", DIM)
        return ""
    page = canvas.window(1, 0, canvas.width - 2)
    inks = np.where(words.is_real | (not lab.source.has_words), TEXT, WRONG)
    inks[-1] = GOLD
    paragraphs = letters.steps[words.begins] // PARAGRAPH

    lines: list[list[Span]] = []
    for paragraph in np.unique(paragraphs)[::-1]:
        indices = np.flatnonzero(paragraphs == paragraph).tolist()
        texts = [spelled(lab, letters.symbols[words.begins[index] : words.ends[index]]) for index in indices]
        lines = _wrapped(texts, inks[indices].tolist(), page.width) + lines
        if len(lines) >= page.height:
            break
    for y, line in enumerate(lines[max(len(lines) - page.height, 0) :]):
        page.text(0, y, line)

    legend: list[Span] = [("■", WRONG), " cut wrongly ", ("■", GOLD), " not cut yet"]
    explanations = "a space is where the upper layer changed · ", "the spaces are its own · ", ""
    return first_that_fits(canvas, *([explanation, *legend] for explanation in explanations))


def _wrapped(words: Sequence[str], inks: Sequence[int], width: int) -> list[list[Span]]:
    """Set coloured words in lines. One that is longer than a line is broken."""
    lines: list[list[Span]] = [[]]
    x = 0
    for word, ink in zip(words, inks, strict=True):
        cells = len(word) if word.isascii() else length(word)
        pieces = ceil(cells / max(width, 1)) or 1
        size = max(len(word) * min(width, cells) // max(cells, 1), 1) if pieces > 1 else len(word)
        for start in range(0, len(word), size):
            piece = word[start : start + size]
            piece_cells = cells if pieces == 1 else length(piece)
            if x and x + 1 + piece_cells > width:
                lines.append([])
                x = 0
            lines[-1].append((GAP + piece if x else piece, ink))
            x += bool(x) + piece_cells
    return lines


def paint_found(canvas: Canvas, lab: ReadingLab, found: FoundWords, viewport: Viewport) -> Text:
    """List the words that it has cut most often, with their counts."""
    if not len(found):
        canvas.paragraph(canvas.height // 2 - 1, f"a word goes here once it is cut {SIGHTINGS} times", DIM)
        return ""
    across = max(canvas.width // WORD_WIDTH, 1)
    width = canvas.width // across
    for row, line in ScrollingList(canvas, ceil(len(found) / across), viewport).rows():
        for place in range(row * across, min((row + 1) * across, len(found))):
            word = found[place]
            ink = TEAL if word.is_real or not lab.source.has_words else WRONG
            count = f"{word.sightings:,}"
            entry = line.window(place % across * width + 1, 0, width - 2)
            name = entry.window(width=entry.width - len(count) - 1)
            name.text(0, 0, spelled(lab, word.symbols), ink)
            if word.is_latest:
                line.text(place % across * width, 0, "▸", TEXT)
            entry.text(entry.width - len(count), 0, count, DIM)
    return [("■", TEAL), f" {found.real:,} cut right"] if lab.source.has_words else ""


def paint_chances(canvas: Canvas, lab: ReadingLab) -> None:
    """Paint a bar for each of the likeliest next symbols."""
    names, symbols = lab.candidates()
    chances = lab.learner.expects(symbols)
    likeliest = np.argsort(-chances, kind="stable")[: canvas.height].tolist()
    labels = [shown(names[index], lab.source.has_tokens) for index in likeliest]
    label_width = min(max(map(length, labels), default=0), canvas.width // 3)
    for y, (index, label) in enumerate(zip(likeliest, labels, strict=True)):
        chance = float(chances[index])
        canvas.window(1, y, label_width).text(0, 0, label, TEXT if y else BRIGHT)
        bar = meter(chance, canvas.width - label_width - len("   100%"), DIM if y else BLUE)
        canvas.text(label_width + 2, y, [*bar, (f" {chance:4.0%}", DIM if y else BLUE)])


def paint_tape(canvas: Canvas, lab: ReadingLab) -> Text:
    """Paint the latest symbols over a raster of each layer, from the top down."""
    longest = max(map(length, lab.recent_symbols(len(lab.activity))))
    pitch = min(max(longest, 1) + lab.source.has_tokens, LONGEST_PITCH)
    steps = min(canvas.width // pitch, len(lab.activity) - 1, lab.age)
    recent = lab.activity[len(lab.activity) - steps - 1 :]  # with the step before them
    tape = canvas.window(canvas.width - steps * pitch)
    cuts = changes(recent[0, -1], recent[1:, -1])
    for place, name in enumerate(lab.recent_symbols(steps)):
        glyphs = name if name == GAP else shown(name)
        cell = tape.window(place * pitch, 0, pitch)
        cell.text(0, 0, [(glyphs, BRIGHT, BORDER) if cuts[place] else (glyphs, TEXT)])

    layers = lab.settings["layers"]
    y = 1
    for height in reversed(range(layers)):
        rows = ceil((canvas.height - y) / (height + 1))
        part = canvas.window(0, y, height=rows)
        maps.paint_raster_title(part, maps.layer_name(height, layers), maps.kept_share(recent[:, height]))
        if rows > 1 and steps:
            image = raster(recent[1:, height], 2 * (rows - 1))
            part.pixels(canvas.width - steps * pitch, 1, image.repeat(pitch, axis=1))
        y += rows
    return [("■", BLUE), " predicted ", ("■", maps.BURST), " surprise ", ("■", GOLD), " kept on"]


def raster(activity: np.ndarray, rows: int) -> np.ndarray:
    """Return (rows, steps) colours for each step's first few active columns, each on a row by its number.

    `activity` is (steps, columns). A fixed sample of so many columns would be blank at most steps.
    """
    image = np.full((rows, len(activity)), DARK, np.uint32)
    steps, columns = np.nonzero(activity != Column.OFF.value)
    order_in_step = np.arange(len(steps)) - np.searchsorted(steps, steps)
    drawn = order_in_step < ceil(rows / ROWS_PER_COLUMN)
    steps = steps[drawn]
    columns = columns[drawn]
    image[columns % rows, steps] = maps.COLUMN_COLOURS[activity[steps, columns]]
    return image
