"""Sentences and vectors from a corpus, for the names of objects in photographs that have no text of their own."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.base.progress import progress
from wampimuk.base.storage import cache_path, load_arrays, save_arrays, source_digest
from wampimuk.datasets.text.corpus import read_lines
from wampimuk.spaces.cache import digest
from wampimuk.spaces.matrices import unit
from wampimuk.spaces.text.space import TextSpace, find_sentences
from wampimuk.spaces.text.tokens import Tokeniser, label_key
from wampimuk.worlds.grounded.building import centre
from wampimuk.worlds.grounded.region_grounding import Speech
from wampimuk.worlds.grounded.region_spaces import full_vectors
from wampimuk.worlds.grounded.store import stamp

_KIND, _VERSION = "mentions", 1


class Mentions(NamedTuple):
    sentences: Mapping[str, Sequence[str]]  # up to 100 for each name
    corpus: str  # a hash of all its text


def find_mentions(corpus: Path, names: Sequence[str], language: str) -> Mentions:
    """Reading a corpus is slow, so this is kept for all the worlds that have these names."""
    recipe = source_digest("spaces/text", "datasets/text"), stamp(corpus), list(names), language
    path = cache_path("features", f"mentions-{digest(*recipe)}.npz")
    with suppress(InputError):  # one that is missing or damaged is made again
        saved = load_arrays(path, _KIND, _VERSION)[1]
        return Mentions(saved["sentences"], saved["corpus"])
    with progress("Finding sentences", None, minor=True):
        sentences = find_sentences(corpus, names, Tokeniser(language, protect=names))
        text = hashlib.sha256(language.encode())
        for line in read_lines(corpus):
            text.update(line.strip().encode() + b"\n")
    mentions = Mentions(sentences, text.hexdigest())
    save_arrays(path, _KIND, _VERSION, {}, mentions._asdict())
    return mentions


def corpus_speech(words: Sequence[str], mentions: Mentions, text: TextSpace, rng: np.random.Generator) -> Speech:
    """A word that the corpus never mentions has one empty sentence, whose vector is zero."""
    said = [mentions.sentences[word] or [""] for word in words]
    texts = [sentence for each in said for sentence in each]
    vectors = np.concatenate([unit(text.sentence_vectors(word, each)) for word, each in zip(words, said, strict=True)])
    usual = vectors.sum(axis=0) / max(vectors.any(axis=1).sum(), 1)
    vectors = centre(vectors, usual)
    starts = np.cumsum([0, *map(len, said)])
    full = full_vectors(text, [label_key(word) for word in words])
    lacking = ~full.any(axis=1)  # too rare for the text space, or a stop word such as "can"
    full[lacking] = unit(np.add.reduceat(vectors, starts[:-1]))[lacking]
    order = rng.permutation(len(texts))
    return Speech(
        texts=tuple(texts[row] for row in order),
        sentences=vectors[order],
        vectors=full,
        sentence_start=starts,
        sentence_rows=np.argsort(order),
    )


def silence(words: Sequence[str]) -> Speech:
    """With no corpus, each word has one empty sentence, and every vector is zero."""
    zeros = np.zeros((len(words), 1), np.float32)
    return Speech(("",) * len(words), zeros, zeros, np.arange(len(words) + 1), np.arange(len(words)))
