import pytest

from tests.ui.conftest import playing as playing
from tuisniff.cli import main
from tuisniff.models.custom.files import Script

RULE = """\
import numpy as np
from tuisniff import Rule, param

class Mine(Rule):
    rate = param(0.1, "How far the winner moves", 0, 1)

    def reset(self, neurons, inputs, rng):
        self.expectations = rng.uniform(-0.1, 0.1, (neurons, inputs))
        self.count = 0

    def shout(self, x):
        return -((self.expectations - x) ** 2).sum(1)

    def learn(self, x, winner, rng):
        self.count += 1
        self.expectations[winner] += self.rate * (x - self.expectations[winner])
"""
MODEL = """\
import numpy as np
from tuisniff import Model, param

class Average(Model):
    rate = param(0.1, "How fast it follows", 0, 1)

    def reset(self, inputs, rng): self.mean = np.zeros(inputs)
    def learn(self, x, rng): self.mean += self.rate * (x - self.mean) + rng.normal(0, 1e-3)
    def pictures(self, x): return {"Mean": self.mean.clip(-1, 1), "Both": [x, -x], "Outer": np.outer(x, x)}
    def measures(self, patterns): return {"mean error": float(abs(patterns - self.mean).mean())}
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write mine.py, with each of some pairs of texts replaced."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Script, "ECHO", True)

    def write(*pairs, model=False, more=""):
        text = MODEL if model else RULE
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "mine.py").write_text(text + (f"        {more}\n" if more else ""))
        return tmp_path / "mine.py"

    return write


@pytest.fixture
def run(capsys, write):
    def run(line):
        status = main(line.split())
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def rule_file(tmp_path):
    def write(text, old="", new=""):
        assert old in text
        path = tmp_path / "mine.py"
        path.write_text(text.replace(old, new), encoding="utf-8")
        return path

    return write
