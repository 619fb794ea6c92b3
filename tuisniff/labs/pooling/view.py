"""What the pooling lab shows."""

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BLUE, BORDER, BRIGHT, CATEGORIES, DARK, DIM, GOLD, HEAT, shade
from tuisniff.drawing.layout import Layout, Pane, column, key
from tuisniff.drawing.lists import ScrollingList
from tuisniff.labkit.commands import Command
from tuisniff.labkit.help import read_help
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.sources.words import DRAWING
from tuisniff.labs.pooling import measures
from tuisniff.labs.pooling.layers_view import LayerPanes
from tuisniff.models.pooler import Engagement
from tuisniff.stimuli.sequences import GAP

HELP = read_help(__file__)


def tint(word: int) -> int:
    return int(CATEGORIES[word % len(CATEGORIES)])


def named(symbol: str) -> str:
    return {GAP: "a gap", DRAWING: "your drawing"}.get(symbol, f"“{symbol}”")


class PoolingView(LayerPanes):
    SUBJECT = "One layer flickers with every letter; the next holds still for a word"
    HINT = "Press ‹space› to let it learn, then ‹-› four times to watch the top hold still"
    KEPT_DRAWING_HINT = "It becomes a symbol to spell words with; sun is typed as S"
    GUIDE = HELP.guide
    PANES = HELP.panes

    @property
    def chart_height(self) -> int:
        """The similarity of six words fills each of these evenly."""
        return 5 if self.height < 30 else 8 if self.height < 56 else 14

    def stimuli(self) -> Layout:
        lab = self.lab
        scale = max(min((self.sidebar_width - 2) // 20, (self.height // 2 - 4) // 7), 1)
        in_use = f"{lab.settings['use_first']:,} of {lab.source.stimulus_count:,}"
        return column(
            Pane(
                "Input",
                self._input,
                named(lab.source.symbol) + (" held" if lab.source.holding else ""),
                size=-(-15 * scale // 2) + 4,
            ),
            Pane("Words", self._words, in_use),
        )

    def _input(self, canvas: Canvas) -> None:
        expected = self.lab.expected()
        following = (" ".join(expected), BLUE) if expected else ("nothing", BORDER)
        self._paint_input(canvas, [[("expects ", DIM), following]], self.lab.anomalies[-1])

    def _words(self, canvas: Canvas) -> Text:
        """Each word, with how like it the top layer is. The symbol in view is lit."""
        lab = self.lab
        viewport = self.look.viewports["Words"]
        here = self.lab.source.here
        likeness = lab.resemblances()[0]
        guessed = lab.guesses()[0]
        bars = dict(zip(lab.judged, likeness.tolist(), strict=True))
        pitch = 2 if 2 * lab.source.stimulus_count <= canvas.height + 1 else 1
        reveal = None if self.look.running else here.word
        listed = ScrollingList(canvas, lab.source.stimulus_count, viewport, pitch=pitch, reveal=reveal)
        digits = len(str(lab.source.stimulus_count)) + 1 if canvas.width > 30 else 0
        longest = max((length(lab.source.words[index]) for index in listed.visible), default=0)
        room = min(longest, canvas.width * 3 // 5)
        for index, line in listed.rows():
            word = lab.source.words[index]
            ink = tint(index) if index < lab.settings["use_first"] else BORDER
            spans: list[Span] = [(word, ink)]
            at = max(here.position, 0) // lab.settings["dwell"]
            if index == lab.source.word and at < len(word):
                spans = [(word[:at], ink), (word[at], DARK, tint(index)), (word[at + 1 :], ink)]
            line.text(0, 0, f"{index + 1:>{digits - 1}}" if digits else "", DIM)
            line.window(digits, 0, room).text(0, 0, spans)
            if index in bars:
                bar = meter(bars[index], canvas.width - digits - room - 3, ink if index == guessed else DIM)
                line.text(digits + room + 1, 0, [*bar, (" ◀" if index == guessed else "", GOLD)])
        listed.on_click(lambda index: Command("pick", {"number": index + 1}))
        some = len(bars) < lab.settings["use_first"]
        return [("◀", GOLD), f" guess, among {len(bars)}" if some else " upper's guess"]

    def _tape(self, canvas: Canvas, steps: int, pitch: int) -> int:
        """The symbols in their words' colours and, if there is room, the top layer's guess under each."""
        lab = self.lab
        for age, (code, word) in enumerate(
            zip(lab.source.tape[-steps:], lab.source.tape_words[-steps:], strict=True)
        ):
            if (symbol := chr(code)) != GAP:
                symbol = symbol if 0 < length(symbol) <= pitch else "•"
                paper = tint(word) if word >= 0 else BRIGHT
                canvas.text(age * pitch, 0, [(symbol + " " * (pitch - length(symbol)), DARK, paper)])
        if not lab.step:
            canvas.centre(0, "the symbols will pass here", DIM)
        if canvas.height < 20:
            return 1
        for age, guessed in enumerate(lab.guesses(steps)):
            if guessed is not None:
                canvas.text(age * pitch, 1, "━" * pitch, tint(guessed))
        return 2

    def charted(self) -> list[Measure]:
        # `mid_entry` comes first, because untrained networks name whole words too.
        charted = [measures.mid_entry, measures.anomaly, measures.identified, measures.stability]
        if self.width >= 200:  # on a narrower screen, five charts would have no room for their figures
            charted.append(measures.overlap)
        return [each for each in charted if each.name not in self.lab.meaningless]

    def extra_panes(self) -> list[Pane]:
        rows = self.chart_height - 2
        return [Pane("Similarity", self._similarity, size=19 if rows == 3 else 11 + 3 * rows)]

    def _similarity(self, canvas: Canvas) -> Text:
        """A row and a column for each measured word. Rows are named if they can be, and else coloured."""
        lab = self.lab
        count = len(self.lab.judged)
        if not canvas.cells.size:
            return ""
        tall = 2 * canvas.height // count
        tall -= tall % 2 if tall > 1 else 0
        rows = np.arange(count).repeat(tall) if tall else np.arange(2 * canvas.height)
        margin = 9 if tall > 1 and canvas.width > 9 + count else 3
        if margin > 3:
            for place, word in enumerate(lab.judged):
                canvas.window(0, place * tall // 2, margin - 1).text(0, 0, lab.source.words[word], tint(word))
        else:
            canvas.pixels(0, 0, np.array([[tint(lab.judged[place])] * 2 for place in rows], np.uint32))
        columns = np.arange(count).repeat(max((canvas.width - margin) // count, 1))
        canvas.pixels(margin, 0, shade(lab.similarities()[np.ix_(rows, columns)], HEAT, 0, 1))
        return key(HEAT, "unlike", "same", 3 if canvas.width < 20 else 5)

    def _standing(self) -> str:
        """The leading measure, beside what it would be with no learning."""
        if "mid_entry" in self.lab.meaningless:
            measure = "identified"
            subject = "Words named"
        else:
            measure = "mid_entry"
            subject = "Words named from midway"
        words = f"{subject}: {self.lab.measures()[measure]:.0%}"
        if (untrained := self.lab.untrained_levels().get(measure)) is not None:
            words += f", untrained {untrained:.0%}"
        return f"{words}. Press ‹-› to see it hold still"

    def sentence(self, fast: bool) -> str:
        lab = self.lab
        top = self.lab.learner.layers[-1].now
        if fast:
            return self._standing()
        symbol = chr(lab.source.tape[-1])
        anomaly = lab.anomalies[-1]
        guessed = lab.guesses()[0]
        if anomaly < 0:
            return "A gap: " + (
                f"the upper layer keeps {len(top.columns)} columns on" if len(top.columns) else "all is quiet"
            )
        name = named(symbol)
        below = f"{name[0].upper()}{name[1:]} " + (
            "was expected"
            if anomaly < 0.5
            else "begins a word"
            if lab.anomalies[-2] < 0
            else "was a surprise"
        )
        if len(self.heights) == 1:
            return below
        kept = int(lab.activity[-2:, -1].all(axis=0).sum())
        above = (
            "is lost"
            if top.engagement == Engagement.NOT
            else "starts a word"
            if top.engagement == Engagement.NEWLY
            else "holds"
            if 2 * kept >= len(top.columns)
            else "changes"
        )
        reading = "" if guessed is None else f", and reads “{lab.source.words[guessed]:.14}”"
        return f"{below}; the upper layer {above}{reading}"

    def answer(self, drawing: np.ndarray) -> str:
        lab = self.lab
        if not len(own := np.flatnonzero(lab.learner.columns_of(lab.source.bits(drawing)))):
            return "Draw a symbol; too little ink is a gap. ‹enter› shows it, and ‹a› names it"
        symbols = "".join(dict.fromkeys("".join([*lab.source.drawn, *lab.source.words[:100]])))[:64]
        shared = lab.learner.columns_of(lab.source.encode(symbols))[:, own].sum(axis=1)
        if 4 * max(shared) < len(own):
            return "This would be a new symbol. ‹enter› shows it, and ‹a› names it for use in words"
        return f"This shares {max(shared)} of its {len(own)} columns with “{symbols[np.argmax(shared)]}”"
