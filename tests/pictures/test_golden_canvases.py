from difflib import unified_diff

import pytest

from tests.internals import LABS
from tests.pictures import golden
from tests.pictures.scenes import SCENES

# Another processor may round a value to the next colour, or a figure to the next digit.
STRAY_CELLS = 3


def test_every_lab_has_a_scene():
    assert set(LABS) <= set(SCENES)


@pytest.mark.parametrize("name", SCENES)
def test_a_lab_looks_as_it_did(name):
    painted = golden.as_text(golden.canvases(name))
    approved = golden.read(name)
    assert painted.keys() == approved.keys()
    for heading, lines in painted.items():
        step = 2 if heading.endswith((", ink", ", paper")) else 1  # characters to a cell
        old = "".join(approved[heading])
        new = "".join(lines)
        differing = sum(old[at : at + step] != new[at : at + step] for at in range(0, len(new), step))
        diff = unified_diff(approved[heading], lines, "approved", heading, lineterm="")
        advice = f"If that is meant, run: python -m tests.pictures.golden {name}"
        assert len(old) == len(new)
        assert differing <= STRAY_CELLS, "\n".join([*diff, advice])
