"""Write the bundled texts, a story from a small grammar and a tune: `python -m scripts.texts`."""

import textwrap
from random import Random

from tuisniff.core.files import bundled

SENTENCES = 620
PHRASES = 400

# A capital word stands for one of its own choices. The earlier a choice, the more often it is taken.
GRAMMAR = {
    "SENTENCE": [
        "SOMEONE DID_TO THING",
        "SOMEONE WENT PLACE",
        "WHEN SOMEONE DID_TO THING PLACE",
        "SOMEONE SAID that SOMEONE was MOOD",
        "SOMEONE was MOOD because SOMEONE DID_TO THING",
        "SOMEONE DID_TO THING and WENT PLACE",
    ],
    "SOMEONE": ["the ANIMAL", "the LOOK ANIMAL", "a LOOK ANIMAL", "my ANIMAL", "every ANIMAL", "nobody"],
    "THING": ["the OBJECT", "a COLOUR OBJECT", "some FOOD", "her OBJECT", "his FOOD"],
    "PLACE": ["WHERE the SPOT", "WHERE the COLOUR SPOT", "WHERE our SPOT"],
    "ANIMAL": ["fox", "heron", "badger", "otter", "rabbit", "crow", "beetle", "squirrel", "mole"],
    "LOOK": ["little", "clever", "sleepy", "young", "patient", "muddy"],
    "DID_TO": ["found", "carried", "wanted", "dropped", "painted", "borrowed", "hid"],
    "WENT": ["walked", "waited", "danced", "slept", "jumped", "sang"],
    "SAID": ["said", "thought", "whispered", "knew"],
    "MOOD": ["happy", "hungry", "afraid", "proud", "late"],
    "OBJECT": ["lantern", "basket", "key", "map", "kettle", "ladder", "feather", "drum"],
    "FOOD": ["bread", "honey", "apples", "cheese", "plums"],
    "COLOUR": ["green", "silver", "blue", "golden", "white"],
    "WHERE": ["under", "near", "behind", "across", "inside"],
    "SPOT": ["bridge", "river", "garden", "mill", "forest", "tower", "meadow"],
    "WHEN": ["then", "today", "at night", "suddenly", "in winter"],
}
# The phrases of the tune, each with those that may follow it.
TUNE = {
    "C4 E4 G4 G4 A4 G4": (1, 2),
    "F4 A4 C5 A4 G4": (3, 4, 0),
    "E4 E4 F4 D4 B3 D4": (0, 4),
    "A4 B4 C5 D5 C5 B4 G4": (1, 5),
    "D4 F#4 A4 F#4 G4": (2, 5),
    "G4 F4 E4 D4 C4 C4": (0, 3),
}


def expand(phrase: str, random: Random) -> str:
    words = []
    for word in phrase.split():
        if word in GRAMMAR:
            weights = [1 / (rank + 2) for rank in range(len(GRAMMAR[word]))]
            word = expand(random.choices(GRAMMAR[word], weights)[0], random)
        words.append(word)
    return " ".join(words)


def story() -> str:
    random = Random(0)
    sentences = [expand("SENTENCE", random).capitalize() + "." for _ in range(SENTENCES)]
    paragraphs = [" ".join(sentences[first : first + 10]) for first in range(0, SENTENCES, 10)]
    return "\n\n".join(textwrap.fill(paragraph, 100) for paragraph in paragraphs) + "\n"


def tune() -> str:
    random = Random(0)
    phrases = list(TUNE)
    played = [phrases[0]]
    while len(played) < PHRASES:
        played.append(phrases[random.choice(TUNE[played[-1]])])
    return "\n".join(played) + "\n"


def main() -> None:
    for make in story, tune:
        (bundled("texts") / f"{make.__name__}.txt").write_text(make(), encoding="utf-8")


if __name__ == "__main__":
    main()
