"""Write the pages that list every key, parameter, measure and fact: `python -m scripts.reference`."""

import os
import textwrap
from inspect import cleandoc, getdoc, signature
from itertools import groupby
from pathlib import Path

from tuisniff.labs import LABS
from tuisniff.sessions.setup import Setup
from tuisniff.ui.actions import keymap
from tuisniff.ui.dialogs.help import ORDER

REFERENCE = Path(__file__).parent.parent / "docs" / "reference"

KEYS = """# Keys

`?` lists these on the screen, and `:` searches them. The names are for
[remapping](terminals.md#the-config-file). While the drawing pad or the tuning pane is open, its keys come
first and the rest still work. A lab's own actions are all in the menu under `x`.

With a mouse, you can click a tab, a key hint, a pattern or a neuron, drag on the drawing pad or the timeline,
and scroll any pane.
"""
PARAMETERS = """# Parameters

Change these with `t`, or at the start with `--set NAME=VALUE`. Changing one marked ↺ starts the lab afresh,
which `z` undoes. The upper limit of `use_first` follows the data, and photographs add
[`patches`](patterns.md#photographs).
"""
MEASURES = """# Measures

These are the names under which `run`, `sweep`, exports and missions report how a lab is doing. Measures see
the names of the patterns, but no learner does.

A measure that has no meaning for the data is left out of the screen, `run`, `sweep` and exports. Where it has
one in only some rows of a table, its other cells are empty. A mission that asks for it gets 0.
"""
FACTS = """# Facts and verbs

A [mission](missions.md) can ask about these facts, as well as about [measures](measures.md) and numeric
parameters. Its scripts and controls are made of the verbs.
"""


def listed(names):
    return ", ".join(f"`{name}`" for name in names)


def table(columns, rows):
    lines = ["| " + " | ".join(line) + " |\n" for line in (columns, *rows)]
    return "\n" + lines[0] + "|---" * len(columns) + "|\n" + "".join(lines[1:])


def keys():
    actions = keymap({})
    shared = actions.shared

    def row(action):
        names = [action.name]
        if len(action.shown) > 1:  # it stands for several keys, whose actions have no label of their own
            family = action.name.split("_")[0]
            names += [name for name, part in shared.items() if not part.label and name.startswith(family)]
        place = " while drawing" if action.tool and action.name not in shared else ""
        return [f"`{action.shown_key}`{place}", action.label, listed(names)]

    labelled = sorted((a for a in shared.values() if a.label), key=lambda action: ORDER.index(action.group))
    groups = {group: list(members) for group, members in groupby(labelled, lambda action: action.group)}
    groups |= {f"In the {name} lab": actions.own(lab) for name, lab in LABS.items() if lab.lab_class.EXTRAS}
    return KEYS + "".join(
        f"\n## {group}\n" + table(["Key", "Action", "Name"], map(row, members))
        for group, members in groups.items()
    )


def parameter_row(parameter, value):
    return (
        f"`{parameter.name}` ↺" if parameter.rebuilds or parameter.initial else f"`{parameter.name}`",
        parameter.show(value),
        parameter.allowed.removeprefix("a number from ").replace("a whole number from", "whole,"),
        f"{parameter.help} ({', '.join(parameter.rules)})" if parameter.rules else parameter.help,
    )


def parameters(labs):
    """The bank comes first, and the other labs only name what they share with it."""
    rows = {
        name: {p.name: parameter_row(p, lab.settings[p.name]) for p in lab.parameters}
        for name, lab in labs.items()
    }
    page = PARAMETERS
    for name, own in rows.items():
        shared = [key for key, row in own.items() if name != "bank" and rows["bank"].get(key) == row]
        page += f"\n## {name}\n"
        page += table(["Name", "Default", "Range", "Meaning"], (own[key] for key in own if key not in shared))
        if shared:
            page += f"\nAs in the bank: {listed(shared)}.\n"
    return page


def paragraphs(prose):
    """Return indented Markdown as paragraphs of the page, each after a blank line."""
    if not prose:
        return ""
    wrapper = textwrap.TextWrapper(120, break_long_words=False, break_on_hyphens=False)
    return "".join(f"\n{wrapper.fill(paragraph)}\n" for paragraph in cleandoc(prose).strip().split("\n\n"))


def measure_row(measure):
    on_screen = f" The screen calls it {measure.label}." if measure.label else ""
    return f"`{measure.name}`", measure.definition + on_screen


def measures(labs):
    """A measure that several labs share is defined under the first of them."""
    page = MEASURES
    defined = []
    for name, lab in labs.items():
        every = type(lab).MEASURES  # an instance may have only those that apply to it
        own = [measure for measure in every.declared.values() if measure not in defined]
        own += lab.own_measures.declared()
        defined += own
        page += f"\n## {name}\n"
        page += paragraphs(every.introduction)
        page += table(["Measure", "Definition"], map(measure_row, own))
        page += paragraphs(every.details)
    return page


def call(name, function):
    """How a fact or a verb is called, without the lab that it is called on."""
    _, *arguments = signature(function).parameters.values()
    return f"{name}({', '.join('...' if each.kind == each.VAR_KEYWORD else each.name for each in arguments)})"


def facts(labs):
    verbs = {name: {call(*verb) for verb in lab.verbs().items()} for name, lab in labs.items()}
    shared = set.intersection(*verbs.values())
    page = f"{FACTS}\nEvery lab has the verbs {listed(sorted(shared))}.\n"
    for name in labs:
        page += f"\n## {name}\n\nMore verbs: {listed(sorted(verbs[name] - shared))}.\n"
        entry = LABS[name]
        if entry.own_facts:
            page += table(["Fact", "Meaning"], fact_rows(entry))
        if entry.variant:
            page += table([f"Fact, when {entry.variant.topic}", "Meaning"], fact_rows(entry.variant))
    return page


def fact_rows(entry):
    return [[f"`{call(key, fact)}`", getdoc(fact).split("\n")[0]] for key, fact in entry.own_facts.items()]


def pages():
    labs = {name: Setup.of(name).build() for name in LABS}
    reading = Setup.of("pooling", settings={"reading": "text"}).build()  # pooling, on running text
    texts = {
        "keys.md": keys(),
        "parameters.md": parameters(labs),
        "measures.md": measures(labs | {"reading": reading}),
        "facts.md": facts(labs),
    }
    return {REFERENCE / name: text for name, text in texts.items()}


def main():
    os.environ["TUISNIFF_HOME"] = os.devnull  # or the user's own rules would be listed
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
