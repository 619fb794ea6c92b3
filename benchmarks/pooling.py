"""The pooler's figures: python -m benchmarks.pooling {rules,controls,speed} (see --help)

`rules` shows each word about 60 times, in random order with 1 to 5 blanks between, and then takes the lab's
measures. Figures are means of five seeds on which nothing was tuned, and no default was chosen on the random
or the unseen words. "No gaps" is `identified` in a stream without blanks.
"""

import argparse
import time
from statistics import median

import numpy as np

from tuisniff.labs.pooling.controls import plain_or
from tuisniff.labs.pooling.evaluation import Evaluation
from tuisniff.models.pooler import TemporalPooler
from tuisniff.models.pooler.parameters import RULES
from tuisniff.stimuli.sequences import GAPS, WORDS
from tuisniff.studies.claims.pooling import train_pooler

SEEDS = range(200, 205)  # no default was chosen on these
SIZES = ((1024, 2048, 32, 40), (300, 1000, 8, 20))  # inputs, columns, cells, and active bits and columns
SHOWINGS = 60  # of each word, on average, while learning
SCORES = ("stability", "overlap", "identified", "mid_entry", "prefix")
# Rule `forks` got its notion of endings from the first of these lists. Nothing was tuned to the second.
ENGLISH = (
    "contract control mountain fountain blanket bracket whisper kitchen",
    "strange stranded harvest invest lantern dolphin",
    "carpenter carpool numbers members village jukebox",
    "overlap overtime daylight highland crumble thimble",
    "transit transform quickly brickwork journey monkeys",
)
UNSEEN_ENGLISH = (
    "problem produce chapter laughter silence bicycle",
    "discover discuss morning evening picture volcano",
    "complete compass neighbor harbor thunder squirrel",
    "interest internal balcony harmony pumpkin drawers",
    "backward background flowers showers magnetic quality",
)


def random_words(seed):
    """Six words of random symbols: two share a beginning, two a middle and two an end."""
    chance = np.random.default_rng(seed)

    def part(length):
        return "".join(chance.choice(list("abcdefghijklmnopqrstuvwxyz0123456789"), length, replace=False))

    start = part(4)
    middle = part(3)
    end = part(4)
    tails = [start + part(4), start + part(5), part(2) + middle + part(3), part(3) + middle + part(3)]
    return (*tails, part(3) + end, part(4) + end)


WORLDS = {
    "the lab's words": lambda seed: WORDS,
    "random words": random_words,
    "English words": lambda seed: ENGLISH[seed % len(ENGLISH)].split(),
    "unseen English words": lambda seed: UNSEEN_ENGLISH[seed % len(UNSEEN_ENGLISH)].split(),
}


def learn_and_measure(words, seed, gaps, **settings):
    return Evaluation(words, seed, gaps=gaps).report(train_pooler(words, seed, SHOWINGS, gaps, **settings))


def rules(words=None, rule=None, layers=2, third_layer="temporal"):
    print("| Words | Rule | Stability | Overlap | Identified | Mid-entry | Prefix |", end=" ")
    print("No gaps | No gaps, `find_ends` off |")
    print("|---" * 9 + "|")
    for world in words or WORLDS:
        for name in rule or RULES:
            settings = {"rule": name, "layers": layers, "third_layer": third_layer}
            gapped, unbroken, plain = (
                [
                    learn_and_measure(WORLDS[world](seed), seed, gaps, find_ends=ends, **settings)
                    for seed in SEEDS
                ]
                for gaps, ends in ((GAPS, True), ((0, 0), True), ((0, 0), False))
            )
            figures = [np.mean([getattr(report, score) for report in gapped]) for score in SCORES]
            figures += [np.mean([report.identified for report in reports]) for reports in (unbroken, plain)]
            print(f"| {world} | `{name}` |", *(f"{figure:.2f} |" for figure in figures), flush=True)


def controls():
    print("| Words | Control | Stability | Overlap | Identified | Mid-entry | Prefix | No gaps |")
    print("|---" * 8 + "|")
    for world, words_for in WORLDS.items():
        for rule in (*RULES, None):
            gapped, unbroken = (
                [control_report(Evaluation(words_for(seed), seed, gaps=gaps), rule, seed) for seed in SEEDS]
                for gaps in (GAPS, (0, 0))
            )
            figures = [np.mean([getattr(report, score) for report in gapped]) for score in SCORES]
            figures.append(np.mean([report.identified for report in unbroken]))
            name = f"`{rule}`, untrained" if rule else "plain OR"
            print(f"| {world} | {name} |", *(f"{figure:.2f} |" for figure in figures), flush=True)


def control_report(evaluation, rule, seed):
    """Of an untrained pooler or, with no rule, of a plain OR."""
    if rule is None:
        return evaluation.report_on(plain_or)
    return evaluation.report(TemporalPooler(rule=rule, seed=seed))


def ours(inputs, columns, cells, active):
    pooler = TemporalPooler(inputs, layers=1, columns=columns, cells=cells, active_columns=active)
    return lambda bits: pooler.trace(bits).anomaly[0], lambda bits: bits


def brainblocks(inputs, width, depth, active, columns_learn=False):
    """The same numbers of columns, cells, segments and synapses."""
    from brainblocks.blocks import BlankBlock, PatternPooler, SequenceLearner

    source = BlankBlock(num_s=inputs)
    columns = PatternPooler(num_s=width, num_as=active)
    cells = SequenceLearner(num_c=width, num_spc=depth, num_dps=5, num_rpd=22, d_thresh=9)
    columns.input.add_child(source.output, 0)
    cells.input.add_child(columns.output, 0)

    def step(on):
        source.output.acts = on
        source.feedforward()
        columns.feedforward(learn=columns_learn)
        cells.feedforward(learn=True)
        return cells.get_anomaly_score()

    return step, lambda bits: np.flatnonzero(bits).tolist()


def race(contenders, symbols, order, turn=250):
    """Steps a second, and the last anomaly scores. The contenders take turns, and so meet the same load."""
    spent, anomalies = np.zeros((2, len(contenders)))
    for start in range(0, len(order), turn):
        for index, (step, prepare) in enumerate(contenders):
            inputs = [prepare(symbols[symbol]) for symbol in order[start : start + turn]]
            began = time.process_time()
            scores = list(map(step, inputs))
            spent[index] += time.process_time() - began
            anomalies[index] = median(scores)
    return len(order) / spent, anomalies


def speed(steps=10_000, columns_learn=False):
    """One layer that learns 100 symbols and scores each step's anomaly, one step a call."""
    chance = np.random.default_rng(0)
    orders = {"repeating cycle": np.arange(steps) % 100, "random order": chance.integers(100, size=steps)}
    peer = "all learning" if columns_learn else "columns fixed"
    print(f"| Layer | Input | Steps a second | brainblocks, {peer} | Ratio | Last anomaly scores |")
    print("|---" * 6 + "|")
    for size in SIZES:
        inputs, columns, cells, active = size
        symbols = chance.random((100, inputs)).argsort() < active
        ours(*size)[0](symbols[0])  # compile
        for name, order in orders.items():
            (own, theirs), scores = race([ours(*size), brainblocks(*size, columns_learn)], symbols, order)
            figures = f"{own:,.0f} | {theirs:,.0f} | {own / theirs:.1f} | {scores[0]:.2f} and {scores[1]:.2f}"
            print(f"| {columns:,} x {cells} | {name} | {figures} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    def command(run, help):
        subparser = commands.add_parser(run.__name__, help=help)
        subparser.set_defaults(run=run)
        return subparser

    quality = command(rules, "how well each rule names sequences")
    quality.add_argument("--rule", action="append", choices=RULES)
    quality.add_argument("--words", action="append", choices=WORLDS)
    quality.add_argument("--layers", type=int, default=2)
    quality.add_argument("--third-layer", choices=("temporal", "spatial"), default="temporal")
    command(controls, "the same measures with no learning")
    pace = command(speed, "one layer beside brainblocks")
    pace.add_argument("--steps", type=int, default=10_000)
    pace.add_argument("--columns-learn", action="store_true", help="let the peer's columns learn too")
    arguments = vars(parser.parse_args())
    arguments.pop("run")(**arguments)


if __name__ == "__main__":
    main()
