"""The `new` command, which writes a working rule, model or mission for the user to edit.

A lab is a learner with its input. A rule is a Python file that says how one lab's learner learns, a model is
a Python file that is a whole learner, and a mission is a puzzle in a TOML file. A `Script` holds the text of
a rule or model, and its `kind` says which lab it is for.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tuisniff.cli.options import app
from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import atomic_write, check_writable
from tuisniff.labs import LABS
from tuisniff.models.custom.kinds import BANK, BUILT_IN, MEMORY, MODEL

if TYPE_CHECKING:
    from tuisniff.models.custom.files import Script

# What is copied if there is no --from.
DEFAULT_ORIGINALS = {"rule": "kmeans", "model": "hopfield", "classifier": "perceptron", "memory": "contexts"}

# Comments that go above the class in a new file: some for its kind, and some for every kind.
ADVICE = {
    BANK: """\
# x is one input: a flat vector from -1 (white) to 1 (black). Every neuron shouts, and the loudest wins.
# Things to try: change a default below; move the losers a little too; muffle frequent winners.
""",
    MEMORY: """\
# A symbol is a whole number below self.symbols. step returns the active cells, and each next symbol's chance.
# Try it on running text with --data story, or on a book of your own.
""",
    MODEL: """\
# x is one input: a flat vector from -1 (white) to 1 (black). Each picture gets a pane, each measure a curve.
""",
}
GENERAL_ADVICE = """\
# Keep state on self, as arrays and numbers, and take random numbers from rng. print goes to a pane.
# Save this file while tuisniff runs it, and everything that you did is played again under the new code.
"""
EXAMPLE_MISSION = """\
title = "Rote learning"
lab = "bank"
brief = "Teach the top bar, through the noise."
hint = ["‹]› turns to the next pattern, and ‹l› shows it.", "The top bar is the third."]
lesson = "Noise averages out."
question = "Why does the tile end up cleaner than any picture that it saw?"  # optional

controls = ["linger", "pick"]  # "go", verbs, and the names of parameters
settings = { noise = 25 }
budget = 50                    # steps
par = [10, 20]                 # the most that three stars may cost, and two
solution = [{ do = "pick", number = 3 }, { do = "linger", times = 10 }]

[[goal]]
text = "Make a neuron sure of the top bar"
when = [{ fact = "sureness", of = { pattern = 3 }, at_least = 0.7, percent = true }]
"""
EXAMPLE_RULE_MISSION = """\
title = "The wrong way"
kind = "rule"
lab = "bank"
brief = "This rule should move the winner towards each input, yet it learns nothing. Mend it."
hint = ["‹space› runs the rule, and ‹E› edits it.", "Which way does the last line move the winner?"]
lesson = "A neuron learns a pattern by moving towards it."
question = "What did the broken rule do to the winner?"  # optional

settings = { use_first = 4, neurons = 8 }
trial = [{ do = "go", steps = 200 }]  # played with the student's rule, on seeds that they have not seen
cost = "lines"                        # how much of the starter was changed
par = [1, 3]                          # the most that three stars may cost, and two

# What the student is given. Comments inside it are handed out too.
starter = '''
from tuisniff import Rule


class Nearest(Rule):
    def reset(self, neurons, inputs, rng):
        self.expectations = rng.uniform(-0.1, 0.1, (neurons, inputs))

    def shout(self, x):  # a score for each neuron; the loudest wins
        return self.expectations @ x

    def learn(self, x, winner, rng):
        self.expectations[winner] += 0.2 * (-x - self.expectations[winner])
'''

# Your solution, which `tuisniff handout` leaves out.
mended = '''
from tuisniff import Rule


class Nearest(Rule):
    def reset(self, neurons, inputs, rng):
        self.expectations = rng.uniform(-0.1, 0.1, (neurons, inputs))

    def shout(self, x):  # a score for each neuron; the loudest wins
        return self.expectations @ x

    def learn(self, x, winner, rng):
        self.expectations[winner] += 0.2 * (x - self.expectations[winner])
'''

[[goal]]
text = "Hold two patterns"
when = [{ fact = "held", at_least = 2 }]
"""
EXAMPLE_MISSIONS = {"play": EXAMPLE_MISSION, "rule": EXAMPLE_RULE_MISSION}


@app.command("new")
def new(
    kind: Annotated[
        str,
        Argument(
            metavar="rule|memory|model|classifier|mission", help="Or the name of a bundled one to start from."
        ),
    ],
    file: Annotated[Path, Argument(metavar="FILE")],
    start: Annotated[
        str | None,
        Option("--from", metavar="NAME", help="A bundled rule, a lab, one of your rules, or a mission."),
    ] = None,
    mission_kind: Annotated[
        str | None,
        Option("--kind", metavar="play|rule", help="Whether a mission is played, or mends a rule."),
    ] = None,
) -> None:
    """Write a working rule, model or mission to start from."""
    kind = kind.lower()
    if mission_kind and (start or kind != "mission"):
        raise UserError("--kind goes with `new mission`, in place of --from")
    if kind == "mission":
        _new_mission(file, _bundled_mission(start) if start else _example_mission(mission_kind or "play"))
    else:
        _new_code(kind, file, start)


def _new_mission(file: Path, text: str) -> None:
    """Write a mission to `file`, and say how to play it."""
    file = _write_new(file, ".toml", text)
    check = f"tuisniff missions --solve {file}"
    if "mended" in text:  # its solution is code
        check += " --trust"
    print(printable(f"Wrote {file}. `tuisniff {file}` plays it; `{check}` checks it."))


def _new_code(kind: str, file: Path, start: str | None) -> None:
    """Copy a rule or model to `file`, with advice in comments. `kind` may itself name what to copy."""
    name = start or DEFAULT_ORIGINALS.get(kind, kind)
    name = name.strip().lower()
    script = _find_original(name)
    before_class, _, after_class = script.text.partition("\nclass ")
    advice = ADVICE.get(script.kind, "") + GENERAL_ADVICE
    file = _write_new(file, ".py", f"{before_class}\n{advice}class {after_class}")
    if name in LABS and name != script.kind.lab:  # the stack lab, for one, uses the bank lab's rules
        command = f"tuisniff {name} --set {script.kind.parameter}={file}"
    else:
        command = f"tuisniff {file}"
    print(printable(f"Wrote {file}. Run `{command}`, press space to let it learn, and E to edit it."))


def _find_original(name: str) -> "Script":
    """Return the bundled or user's rule with this name or, for a lab's name, the lab's default rule."""
    from tuisniff.labkit.scripted import ScriptedLab
    from tuisniff.models.custom.files import built_in, on_disk

    scripts = on_disk()
    if name in LABS and name not in scripts:
        lab = LABS[name].lab_class
        if not issubclass(lab, ScriptedLab):  # its learner does not come from a file
            raise UserError(lab.NO_RULE_FILE)
        # RULE names the parameter that chooses the file.
        name = lab.PARAMETERS[lab.RULE].default
    if name in BUILT_IN:
        return built_in(name)
    if name not in scripts:
        choices = ", ".join([*BUILT_IN, *scripts])
        raise UserError(f"there is no {name!r} to start from; choose a lab, or from {choices}")
    return scripts[name]


def _example_mission(kind: str) -> str:
    """Return the text of the example of one kind of mission."""
    if kind.lower() not in EXAMPLE_MISSIONS:
        raise UserError("--kind is play or rule; for a lesson or a duel, copy a bundled one with --from")
    return EXAMPLE_MISSIONS[kind.lower()]


def _bundled_mission(start: str) -> str:
    """Return the text of the listed mission named `start`."""
    from tuisniff.studies.missions.progress import catalogue

    paths = {listed.name: listed.path for listed in catalogue()}
    if start not in paths:
        raise UserError(f"there is no mission {start!r} to start from; choose from {', '.join(paths)}")
    return paths[start].read_text(encoding="utf-8-sig")


def _write_new(file: Path, suffix: str, text: str) -> Path:
    """Write a file that does not exist yet, adding `suffix` if its name lacks it, and return its path."""
    if file.suffix.lower() != suffix:
        file = Path(f"{file}{suffix}")
    if file.exists():
        raise UserError(f"{file} exists already; give another name")
    file.parent.mkdir(parents=True, exist_ok=True)  # such as the folder of a new course
    check_writable(file)
    with atomic_write(file) as written:
        written.write(text.encode())
    return file
