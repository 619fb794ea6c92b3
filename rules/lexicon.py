"""One label stays on for a word, and a lexicon learns where words end.

belief_k is the chance that the present word has k symbols so far. Those k
symbols are a prefix, which has counts of how often it ended or went on:

    ending_k    = belief_k ended_k / (ended_k + went_on_k)
    belief_1   ~ (sum of ending_k) cue fit_0
    belief_k+1 ~ (belief_k - ending_k) fit_k

fit_k is how often prefix k went on to the symbol that came, and the cue is high
where the memory's doubt rose. The label changes if belief_1 is high enough,
with no look ahead. The counts are learned a few symbols later, in hindsight.

This rule is ours. The cue is after Harris (1955), and the lexicon after the
unigram model of Goldwater, Griffiths and Johnson (2009).
"""

import math

import numpy as np

from tuisniff import PoolingRule, hindsight, lengthen, param

PREFIXES = 2**18  # the places in the lexicon
LONGEST = 12  # symbols in a word


class Lexicon(PoolingRule):
    lexicon_cut = param(0.33, "Belief in a new word from which the label changes", 0.05, 0.95, 0.05)
    lexicon_cue = param(0.2, "How much a rise in doubt suggests a new word", 0, 1, 0.02)
    lexicon_novelty = param(12.0, "Sightings that it takes to trust a prefix", 1, 100, 1)
    lexicon_lag = param(5, "Symbols of hindsight before anything is counted", 1, 12, 1)
    lexicon_forgetting = param(0.02, "Share of the counts lost every 4,096 symbols", 0, 0.5, 0.01)

    NEEDS = ("field", "guesses")  # one cell to a column, and the memory's doubt

    def reset(self, rng):
        self.went_on = np.zeros(PREFIXES, np.float32)
        self.ended = np.zeros(PREFIXES, np.float32)
        self.counts = np.ones(2**15, np.float32)  # of each symbol
        self.read = 0

    def rest(self):
        self.belief = np.zeros(LONGEST + 1)
        # These have a row for each of the latest steps, with the last first.
        self.prefixes = np.zeros((self.lexicon_lag + 1, LONGEST + 1), int)
        self.endings = np.zeros((self.lexicon_lag, LONGEST + 1))
        self.last_doubt = 0.0
        self.usual_surprise = 4.0

    def is_engaged(self, below):
        return below.active_columns > 0

    def respond(self, below, before, rng):
        # No word goes on across a gap.
        self.follow(below, may_go_on=self.layer.engaged and before.engaged)
        if not self.layer.engaged:
            # A gap has no label.
            return self.layer.response(np.zeros(self.columns, bool), 0, 0, 0)
        if self.belief[1] > self.lexicon_cut:
            # The cells below choose a new label, from the columns that are off.
            overlap = (self.layer.overlap(below.active) + 1) * ~before.columns
            label = self.layer.inhibit(overlap, self.active_columns)
            return self.layer.response(label, overlap, 0, 0)
        # The label is held by the belief that the word goes on.
        pooled = before.columns * np.float32(100 - 100 * self.belief[1])
        return self.layer.response(before.columns, 0, pooled, pooled)

    def follow(self, below, may_go_on):
        went_on = self.went_on[self.prefixes[0]]
        ended = self.ended[self.prefixes[0]]
        # The word so far may have ended. A new prefix does one time in three.
        ending = self.belief * (ended + 0.1) / (ended + went_on + 0.3)
        going_on = self.belief - ending if may_go_on else np.zeros(LONGEST + 1)
        any_ending = ending.sum() + 1e-12
        # If it has, the empty prefix goes on: a new word begins.
        going_on[0] = any_ending * self.cue(below)

        # Each prefix grows by the symbol that came.
        longer = lengthen(self.prefixes[0], below.symbol, PREFIXES)
        known = np.minimum((self.went_on[longer] + self.ended[longer])[1:], went_on[:-1])
        # Where the lexicon has little to say, the memory's chance stands in.
        frequency = self.counts.item(below.symbol) / (self.read + 100)
        novel = self.lexicon_novelty * math.sqrt(frequency * 2**-below.surprise)
        fit = (known + novel) / (went_on[:-1] + self.lexicon_novelty)
        belief = going_on[:-1] * fit
        self.belief[1:] = belief / belief.sum()

        # Hindsight will need both of these.
        self.prefixes[1:] = self.prefixes[:-1]
        self.prefixes[0] = longer
        self.endings[1:] = self.endings[:-1]
        self.endings[0] = ending / any_ending

    def cue(self, below):
        # A word tends to begin where the memory grew unsure, or was surprised.
        rise = below.doubt - self.last_doubt
        shock = below.surprise - self.usual_surprise
        self.last_doubt = below.doubt
        self.usual_surprise += 0.002 * shock
        # Where each symbol says more, as in Chinese, words are shorter.
        usual = max(self.usual_surprise / 4.4, 0.1) ** 0.75
        return usual * math.exp(self.lexicon_cue * (rise + 0.7 * shock))

    def learn(self, below, before, now, rng):
        self.counts[below.symbol] += 1
        self.read += 1
        # What has come since tells what became of the prefixes of a while ago.
        went_on, ended = hindsight(self.belief, self.endings)
        self.went_on[self.prefixes[-1]] += went_on
        self.ended[self.prefixes[-1]] += ended
        # Old counts fade, so that the lexicon never fills.
        if self.read % 4096 == 0:
            self.went_on *= 1 - self.lexicon_forgetting
            self.ended *= 1 - self.lexicon_forgetting
