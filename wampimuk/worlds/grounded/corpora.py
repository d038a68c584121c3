"""Grounding words in a running corpus, of which the learner has read only what does not mention them."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.base.progress import log, progress
from wampimuk.datasets.images import Images
from wampimuk.datasets.text.corpus import read_lines, split_sentences
from wampimuk.spaces.cache import digest
from wampimuk.spaces.projectors import Projector
from wampimuk.spaces.text.space import TextSpace, build_text_space
from wampimuk.spaces.text.tokens import Tokeniser, label_key
from wampimuk.spaces.visual.space import VisualSpace
from wampimuk.worlds.grounded.building import Material, ground
from wampimuk.worlds.grounding import FEWEST_SEED_WORDS, Grounding

Pictured = Mapping[str, Sequence[int]]
"""Each word's images, by index."""

_PENALTIES = (0.1, 1, 10, 100)


def ground_in_corpus(
    images: Images,
    novel: Pictured,
    known: Pictured,
    sentences: Mapping[str, Sequence[str]],
    corpus: Path,
    tokeniser: Tokeniser,
    encoder: str,
    rng: np.random.Generator,
) -> Grounding:
    """Ground the `novel` words. `sentences` has some from `corpus` for each of them and for the `known` words."""
    keys = set(map(label_key, novel))
    clean = {word: [each for each in sentences[word] if keys.isdisjoint(tokeniser.lemmas(each))] for word in known}
    lacking = [word for word in known if not clean[word]]
    if len(known) - len(lacking) < FEWEST_SEED_WORDS:
        raise InputError(
            f"only {len(known) - len(lacking)} seed words have a sentence that is free of the words to learn, "
            f"and {FEWEST_SEED_WORDS} are needed"
        )
    if lacking:
        log.warning("left out seed words with no sentence that is free of the words to learn: %s", listed(lacking))
    known = {word: rows for word, rows in known.items() if clean[word]}
    text = familiar_text(read_lines(corpus), novel, known, tokeniser)
    seed_images = len({row for rows in known.values() for row in rows})
    # SIFT gets no more visual words than a small set of images can support.
    visual = VisualSpace(
        encoder, words=min(1024, 8 * seed_images), colour=True, root=True, weighting="lmi", dimensions=200
    )
    projectors = [Projector("ridge", penalty=penalty, centre=True) for penalty in _PENALTIES]
    with progress("Grounding the words", None):
        made = ground(Material(images, novel, sentences), Material(images, known, clean), text, visual, projectors, rng)
    inputs = hashlib.sha256(f"{encoder} {tokeniser.language}".encode())
    for row in (row for rows in (*novel.values(), *known.values()) for row in rows):
        inputs.update(digest(images[row]).encode())
    for line in read_lines(corpus):
        inputs.update(line.strip().encode() + b"\n")
    return replace(made, inputs=np.frombuffer(inputs.digest(), np.uint8))


def familiar_text(lines: Iterable[str], novel: Iterable[str], known: Iterable[str], tokeniser: Tokeniser) -> TextSpace:
    """The learner's text space, built without any sentence that mentions a `novel` word."""
    keys = set(map(label_key, novel))

    def familiar() -> Iterator[str]:
        for line in lines:
            yield " ".join(each for each in split_sentences(line) if keys.isdisjoint(tokeniser.lemmas(each)))

    settings: dict[str, Any] = {"words": 20_000, "window": 10, "weighting": "ppmi", "power": 0.5, "centre": True}
    return build_text_space(familiar(), **settings, language=tokeniser.language, protect=known, exclude=keys)


def listed(words: Sequence[str], most: int = 10) -> str:
    return ", ".join(map(repr, words[:most])) + f" and {len(words) - most:,} more" * (len(words) > most)
