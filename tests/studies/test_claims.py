import json
from dataclasses import replace
from io import StringIO
from math import inf
from pathlib import Path
from statistics import median

import pytest
from rich.console import Console

from tuisniff.cli import main
from tuisniff.cli.reproduce import PIPED_WIDTH, print_table
from tuisniff.labs import LABS
from tuisniff.studies.claims import claims_of, reproduce
from tuisniff.studies.claims.claim import ClaimResult, Claims, cached_per_seed

FINDINGS = Path(__file__).parents[2] / "docs" / "findings"
CLAIMING = [name for name, entry in LABS.items() if entry.claims]
SLOW = ("layers", "sheet", "pooling")  # tried on one seed
# If a verdict changes, so must its lab's findings.
FAILING = {
    "bank": {"all_by_lingering", "all_at_random", "one_win_decays", "full_noise", "care_ignores"},
    "sheet": {"nearest_suppressed"},
    "pooling": {
        "entries_share_cells",
        "third_layer_names",
        "third_layer_amplifies",
        "one_cell_names",
        "segments_name",
        "segments_name_midway",
        "segments_learn_each",
        "segments_from_the_middle",
        "outlasts_excitation",
    },
    "anomaly": {"learning_predicts", "learning_reveals"},
    "layers": {"deeper_by_learning", "deeper_tolerance", "any_target"},
    "stack": {"classic_transitions"},
    "features": set(),
}


def table(lab, outcomes):
    console = Console(file=StringIO(), width=PIPED_WIDTH)
    print_table(console, lab, outcomes)
    return console.file.getvalue()


@pytest.mark.parametrize("lab", CLAIMING)
def test_the_verdicts_stand(lab):
    shares = []
    outcomes = reproduce(lab, 1 if lab in SLOW else 2, shares.append)
    assert {each.claim.name for each in outcomes if not each.holds} == FAILING[lab]
    assert max(shares) == 1
    assert max(map(len, table(lab, outcomes).splitlines())) <= 80


@pytest.mark.parametrize("lab", CLAIMING)
def test_the_labs_findings_count_the_claims_that_hold(lab):
    total = len(claims_of(lab))
    words = " ".join((FINDINGS / f"{lab}.md").read_text(encoding="utf-8").split())
    assert f" {total - len(FAILING[lab])} of {total} claims hold" in words


@pytest.mark.parametrize(
    ("criterion", "values", "holds", "shown"),
    [
        ({"least": 2}, [1, 3], True, (">= 2", "2 steps", "1 to 3")),
        ({"most": 2}, [3, 3], False, ("<= 2", "3 steps", "every seed")),
        ({"least": 2, "most": 4}, [1, 1], False, ("2 to 4", "1 steps", "every seed")),
        ({"least": 2}, [3, inf], False, (">= 2", "never", "3 to never")),
        ({"most": 4, "average": median}, [1, 3, inf], True, ("<= 4", "3 steps", "1 to never")),
    ],
)
def test_the_average_over_seeds_is_what_is_judged(criterion, values, holds, shown):
    claims = Claims("an article")
    claims.add("It learns", "soon", "{} steps", ".0f", **criterion)(values.__getitem__)
    (claim,) = claims.values()
    outcome = claim.run(len(values))
    assert outcome == ClaimResult(claim, values)
    assert outcome.holds == holds
    assert (claim.criterion, outcome.figure, outcome.spread) == shown


def test_controls_are_averaged_and_printed_but_not_judged(monkeypatch):
    claims = Claims("an article")
    controls = {"untrained": lambda seed: 7 + 2 * seed}
    claims.add("It learns", "well", "{} right", ".0f", most=6, controls=controls)(lambda seed: 5)
    monkeypatch.setattr("tuisniff.studies.claims.claims_of", lambda lab: claims)
    (outcome,) = reproduce("bank", 2)
    assert outcome.holds
    assert "untrained: 8" in table("bank", [outcome])


def test_a_shared_experiment_runs_once_and_only_the_latest_seed_is_kept():
    runs = []
    experiment = cached_per_seed(lambda seed, rule="a": runs.append((seed, rule)))
    for seed in 0, 0, 1, 0:
        experiment(seed)
        experiment(seed, rule="b")
    assert runs == [(seed, rule) for seed in (0, 1, 0) for rule in "ab"]


def test_json_has_an_object_for_each_claim_and_never_is_null(capsys, monkeypatch):
    for name, claim in claims_of("bank").items():
        if not name.endswith("at_random"):  # the test of the verdicts measures these
            monkeypatch.setitem(claims_of("bank"), name, replace(claim, measure=float))
    assert main(["reproduce", "Bank", "--seeds", "1", "--json"]) == 0
    rows = {row["id"]: row for row in json.loads(capsys.readouterr().out)}
    assert list(rows) == list(claims_of("bank"))
    assert len(rows) >= 10
    never = rows["all_at_random"]
    timed = rows["six_at_random"]
    assert (never["ours"], never["spread"], never["holds"]) == (None, [None, None], False)
    assert timed["values"] == claims_of("bank")["six_at_random"].run(1).values == [timed["ours"]]


def test_with_no_lab_named_each_gets_its_table(capsys, monkeypatch):
    def unmeasured(lab, seeds, advanced):
        return [ClaimResult(claim, [inf] * seeds) for claim in claims_of(lab).values()]

    monkeypatch.setattr("tuisniff.studies.claims.reproduce", unmeasured)
    assert main(["reproduce"]) == 0
    printed = capsys.readouterr().out
    assert all(f"{lab}: {claims_of(lab).source}\n" in printed for lab in CLAIMING)
    assert printed.count("claims hold over 5 seeds") == len(CLAIMING)


@pytest.mark.parametrize(("line", "cure"), [("claim", "choose from bank"), ("bank --seeds 0", "--seeds")])
def test_a_mistake_gets_one_line(capsys, line, cure):
    assert main(["reproduce", *line.split()])
    (complaint,) = capsys.readouterr().err.splitlines()
    assert cure in complaint
