"""Paints the pooling lab's symbols and words: the input, the list of words, the tape and the similarities.

Words are shown to a network a symbol at a time, and the *tape* is the strip of the latest symbols. The
*anomaly* score is how unexpected a symbol was, from 0 to 1. The top layer's *guess* is the word whose usual
activity is clearly the most like its present activity. Only `lab.measured_words` can be guessed, and they are
among the first `use_first` words, which are the ones in use. A painter that returns `Text` returns the legend
for its pane's bottom edge.
"""

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BLUE, BORDER, BRIGHT, DARK, DIM, TEAL, TEXT, ramp, shade
from tuisniff.drawing.layout import key
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Picture
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Look
from tuisniff.labs.pooling.lab import PoolingLab
from tuisniff.labs.pooling.maps import BURST
from tuisniff.labs.pooling.sentences import SURPRISING
from tuisniff.stimuli.sequences import GAP

# A bit that is off, that noise turned off, that noise turned on, and that is on.
BIT_COLOURS = np.array([DARK, BORDER, 0xAF87FF, TEXT], np.uint32)
NAMED = TEAL  # the word that the top layer takes it for
LIKENESS = ramp(DARK, 0x005F5F, NAMED, 0xD7FFD7)
NUMBERED_WORDS_WIDTH = 31  # the narrowest list in which words are numbered
NAME_MARGIN = 9  # left of the similarities, for the words
LONG_KEY_WIDTH = 20


def paint_input(canvas: Canvas, lab: PoolingLab) -> None:
    """Paint the input's bits, with the expected symbols and the anomaly score below them or beside them."""
    text_rows = 2
    bits_height, bits_width = lab.source.pad.shape
    rows_above = canvas.height - text_rows
    if 2 * rows_above >= bits_height:
        _paint_bits(canvas.window(height=rows_above), lab)
        canvas = canvas.window(0, rows_above)
    else:
        if canvas.width > 2 * bits_width:
            _paint_bits(canvas.window(width=bits_width), lab)
            canvas = canvas.window(bits_width + 1)
        canvas = canvas.window(0, rows_above // 2)

    expected = lab.expected()
    symbols = (" ".join(expected), BLUE) if expected else ("nothing", BORDER)
    canvas.text(0, 0, [("expects ", DIM), symbols])
    anomaly = lab.anomalies[-1]
    bar = meter(anomaly, canvas.width - len("surprise  0.00"), BURST)
    figure = (f" {max(anomaly, 0):.2f}", BURST if anomaly > 0 else DIM)
    canvas.text(0, 1, [("surprise ", DIM), *bar, figure])


def _paint_bits(canvas: Canvas, lab: PoolingLab) -> None:
    """Paint the input's bits, and mark those in which the noisy input (`seen`) differs from the `clean`."""
    grid = lab.source.picture(2 * lab.source.seen + lab.source.clean)  # indices into BIT_COLOURS
    picture = Picture(canvas, grid.shape)
    picture.paint(BIT_COLOURS[picture.sample(grid, np.max)])


def paint_words(canvas: Canvas, lab: PoolingLab, look: Look) -> Text:
    """List the words, each with a meter of how like it the top layer is. A click picks one."""
    source = lab.source
    count = source.stimulus_count
    resemblances = dict(zip(lab.measured_words, lab.resemblances()[0].tolist(), strict=True))
    guessed = lab.guesses()[0]
    pitch = 2 if 2 * count <= canvas.height + 1 else 1  # rows to a word
    reveal = None if look.running else source.here.word  # while paused, scroll to the present word
    listed = ScrollingList(canvas, count, look.viewports["Words"], pitch=pitch, reveal=reveal)

    number_width = len(str(count)) + 1 if canvas.width >= NUMBERED_WORDS_WIDTH else 0
    longest = max((length(source.words[index]) for index in listed.visible), default=0)
    word_width = min(longest, canvas.width * 3 // 5)
    meter_left = number_width + word_width + 1
    meter_width = canvas.width - meter_left - len(" ◀")
    for index, line in listed.rows():
        ink = TEXT if index < lab.settings["use_first"] else BORDER
        if number_width:
            line.text(0, 0, str(index + 1).rjust(number_width - 1), DIM)
        line.window(number_width, 0, word_width).text(0, 0, _spelled(lab, index, ink))
        if index == guessed:
            line.text(meter_left, 0, [*meter(resemblances[index], meter_width, NAMED), (" ◀", NAMED)])
        elif index in resemblances:
            line.text(meter_left, 0, meter(resemblances[index], meter_width, DIM))
    listed.on_click(lambda index: Command("pick", {"number": index + 1}))

    if len(resemblances) < lab.settings["use_first"]:
        return [("◀", NAMED), f" named, of {len(resemblances)}"]
    return [("◀", NAMED), " the one it names"]


def _spelled(lab: PoolingLab, index: int, ink: int) -> list[Span]:
    """Return a word in `ink`, with its symbol highlighted if that is in view."""
    word = lab.source.words[index]
    at = max(lab.source.here.position, 0) // lab.settings["dwell"]  # a symbol stays for `dwell` steps
    if index == lab.source.word and at < len(word):
        return [(word[:at], ink), (word[at], BRIGHT, BORDER), (word[at + 1 :], ink)]
    return [(word, ink)]


def paint_tape(canvas: Canvas, lab: PoolingLab, steps: int, pitch: int) -> None:
    """Paint the latest symbols in a row, `pitch` cells each. Those whose word was guessed stand out.

    So does one that belongs to no word, which is red if it came as a surprise.
    """
    codes = lab.source.tape[-steps:]
    words = lab.source.tape_words[-steps:]  # the index of each step's word, or -1 for none
    surprised = lab.anomalies[-steps:] >= SURPRISING
    for place, (code, word, guessed) in enumerate(zip(codes, words, lab.guesses(steps), strict=True)):
        symbol = chr(code)
        if symbol == GAP:
            continue
        if not 0 < length(symbol) <= pitch:
            symbol = "•"
        symbol += " " * (pitch - length(symbol))
        if word < 0:
            tile = (symbol, DARK, BURST if surprised[place] else BRIGHT)
        elif word == guessed:
            tile = (symbol, DARK, NAMED)
        else:
            tile = (symbol, BRIGHT, BORDER)
        canvas.text(place * pitch, 0, [tile])
    if not lab.step:
        canvas.centre(0, "the letters will pass here", DIM)


def paint_similarity(canvas: Canvas, lab: PoolingLab) -> Text:
    """Paint a matrix of the measured words. Its rows are named if there is room.

    Each entry is how alike the top layer's activity is for two words.
    """
    if not canvas.cells.size:
        return ""
    words = lab.measured_words
    count = len(words)
    row_pixels = 2 * canvas.height // count
    if row_pixels > 1:
        row_pixels -= row_pixels % 2  # whole cells, so that the names line up
    # The word at each row of pixels. If there are too few rows, the last words are left out.
    rows = np.arange(count).repeat(row_pixels) if row_pixels else np.arange(2 * canvas.height)

    margin = 0
    if row_pixels > 1 and canvas.width > NAME_MARGIN + count:
        margin = NAME_MARGIN
        for place, word in enumerate(words):
            label = canvas.window(0, place * row_pixels // 2, margin - 1)
            label.text(0, 0, lab.source.words[word])

    columns = np.arange(count).repeat(max((canvas.width - margin) // count, 1))
    canvas.pixels(margin, 0, shade(lab.similarities()[np.ix_(rows, columns)], LIKENESS, 0, 1))
    return key(LIKENESS, "unlike", "same", 5 if canvas.width >= LONG_KEY_WIDTH else 3)
