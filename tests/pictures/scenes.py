"""Each lab at a moment when it has something to show. Tests share these sessions, and only look at them."""

from functools import cache
from pathlib import Path

from tests.internals import do, start


def bank():
    session = start("bank", noise=20, use_first=12)
    session.advance(300)
    do(session, "pick", number=9)
    do(session, "linger")
    return session


def plane():
    session = start("bank", Path("moons"), noise=5)
    session.advance(300)
    return session


def stack():
    session = start("stack", noise=10)
    session.advance(400)
    return session


def sheet():
    session = start("sheet", size=48)
    session.advance(3000)
    return session


def layers():
    session = start("layers")
    session.advance(2400)  # a bar is behind the patch
    return session


@cache
def emulation():
    session = start("layers", rule="emulation", bars=True, patch_width=0)
    session.advance(1510)
    return session


def anomaly():
    session = start("anomaly")
    session.advance(60)
    do(session, "inject", fault="blob")
    return session


def pooling():
    session = start("pooling")
    session.advance(300)
    do(session, "pick", number=3)
    session.advance(6)
    return session


def features():
    session = start("features")
    session.advance(1300)
    do(session, "pick", number=2)
    do(session, "rub_out")
    return session


def series():
    session = start("series")
    session.advance(600)
    return session


def model():
    session = start("model", noise=30)
    session.advance(60)
    return session


def compared():
    session = start("bank", noise=20, use_first=12)
    do(session, "compare", neurons=4)
    session.advance(300)
    return session


SCENES = {
    make.__name__: cache(make)
    for make in (bank, plane, stack, sheet, layers, anomaly, pooling, features, series, model, compared)
}


def scene(name):
    return emulation() if name == "emulation" else SCENES[name]()
