"""Words as sequences of symbols, and the stream that plays them."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuisniff.core.errors import UserError
from tuisniff.sessions.setup import Setup
from tuisniff.stimuli.sequences import MAX_WORDS, WORDS, Stream, StreamCursor, encode, scatter, split_words


def test_a_symbol_has_its_own_bits_wherever_it_stands():
    bits = encode("ab aж", 0)
    assert bits.sum(axis=1).tolist() == [20, 20, 0, 20, 20]
    assert np.array_equal(bits[0], bits[3])
    assert np.array_equal(bits[1], encode("b", 0)[0])
    assert (bits[0] & bits[1]).sum() < 8
    assert (bits[0] & encode("a", 1)[0]).sum() < 8
    assert encode("", 0).shape == (0, 300)


def test_the_stream_plays_every_word_with_gaps_however_it_is_batched():
    stream = Stream()
    places = stream.play(StreamCursor(), 2000)
    text = stream.text(places)
    assert set(text.split()[:-1]) == set(WORDS)
    assert {len(gap) for gap in re.findall(" +", text.strip())} == {1, 2, 3, 4, 5}
    assert stream.play(places[776], 1223) == places[777:]


def test_a_stream_may_have_no_gaps():
    stream = Stream(("ab", "cde"), gaps=(0, 0))
    assert re.fullmatch("(ab|cde)+(a|c|cd)?", stream.text(stream.play(StreamCursor(), 100)))


def test_a_jump_can_enter_a_word_in_the_middle():
    stream = Stream()
    place = stream.jump(StreamCursor(), word=2, position=3)
    assert stream.text([place, *stream.play(place, 5)]) == "pqrst "
    assert Stream(WORDS[:1]).symbol(place) == " "


def test_a_surprise_never_follows_in_any_word():
    stream = Stream()
    place = stream.jump(StreamCursor(), word=0, position=3)
    surprises = {stream.surprise(place, step) for step in range(200)}
    assert len(surprises) > 10
    assert not surprises & set("deic ")
    assert Stream(("ab",)).surprise(StreamCursor(1, 0, 0, 2), 0) == "?"


def test_noise_moves_bits_and_leaves_gaps_empty():
    clean = encode("abc " * 100, 0)
    noisy = scatter(clean, 0.25, 0, 0)
    assert np.array_equal(noisy.sum(axis=1), clean.sum(axis=1))
    assert (noisy & clean).sum() / clean.sum() == pytest.approx(0.75, abs=0.02)
    assert np.array_equal(scatter(clean[7:], 0.25, 0, 7), noisy[7:])


def load_words(path):
    return Setup.of("pooling", path=path, settings={"reading": "list"}).data["words"].split()


def test_words_are_read_from_prose_and_lists(tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes('\ufeff"The cat," I said.\r\nthe;don\'t\tcafe\u0301,हिंदी\n'.encode())
    assert load_words(path) == ["the", "cat", "said", "don't", "café", "हिंदी"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a ...", "not two letters"),
        ("cat".encode("utf-16"), "UTF-8"),
        (b"ab\x1bcd", "control"),
        (b"x" * 65, "64 letters"),
        ("\n".join(f"word{n}" for n in range(MAX_WORDS + 1)).encode(), "different words"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_will_not_do_names_the_cause(tmp_path, content, cause):
    path = tmp_path / "words.txt"
    path.write_bytes(content)
    with pytest.raises(UserError, match=f"words.*: .*{cause}"):
        load_words(path)


@given(st.text())
def test_any_text_gives_printable_words_or_a_refusal(text):
    try:
        words = split_words(text)
    except UserError:
        return
    assert all(word.isprintable() and " " not in word and len(word) > 1 for word in words)
