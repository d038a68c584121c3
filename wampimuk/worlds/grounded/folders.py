"""A grounded world from a folder: a scene table, images, a corpus and the seed words."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wampimuk.base import limits
from wampimuk.base.errors import InputError
from wampimuk.base.progress import log, track
from wampimuk.base.specs import build
from wampimuk.datasets.counts.matrix import Counts
from wampimuk.datasets.counts.sources import read_counts
from wampimuk.datasets.counts.tallies import select
from wampimuk.datasets.images import ImageSet, read_images
from wampimuk.datasets.text.corpus import read_lines
from wampimuk.spaces.cache import digest
from wampimuk.spaces.text.space import find_sentences
from wampimuk.spaces.text.tokens import Tokeniser, label_key
from wampimuk.worlds.grounded.corpora import Pictured, ground_in_corpus, listed
from wampimuk.worlds.grounded.store import cached_world, stamp
from wampimuk.worlds.grounding import FEWEST_SEED_WORDS, Grounding
from wampimuk.worlds.world import World

_PARTS = (
    ("scenes.csv",),
    ("images", "images.zip"),
    ("corpus.txt", "corpus.txt.gz", "corpus.txt.bz2", "corpus.txt.xz"),
    ("seed_words.txt",),
)


def folder_world(
    folder: Path, encoder: str, language: str, seed: int, reading: dict[str, Any], whole: bool, whole_scenes: bool
) -> World:
    if not folder.is_dir():
        raise InputError(f"no such folder: {folder}")
    table, images, corpus, seed_file = (_find(folder, names) for names in _PARTS)
    known = _read_seed_words(seed_file)
    counts = build("a table", read_counts, reading, table, whole_scenes)
    plain = World.from_counts(_to_learn(counts, known), folder.resolve().name)
    if not whole:
        return plain

    def make() -> World:
        return replace(plain, grounding=_ground(plain.words, known, images, corpus, encoder, language, seed))

    inputs = plain.words, known, stamp(images, corpus), encoder, language, seed
    return replace(plain, grounding=cached_world("folder", inputs, make).grounding)


def _find(folder: Path, names: tuple[str, ...]) -> Path:
    found = [name for name in names if (folder / name).exists()]
    if not found:
        raise InputError(
            f"{folder} has no {names[0]}: a grounded world needs scenes.csv, images, corpus.txt and seed_words.txt"
        )
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0]} and {found[1]}: keep one")
    return folder / found[0]


def _read_seed_words(path: Path) -> list[str]:
    """A word or phrase on each line, in the text space's spelling."""
    lines = read_lines(limits.check_file(path, limits.TABLE_BYTES))
    words = sorted({label_key(line) for line in lines if not line.startswith("#")} - {""})
    if len(words) < FEWEST_SEED_WORDS:
        raise InputError(f"{path} needs at least {FEWEST_SEED_WORDS} words, one on each line, and has {len(words)}")
    return words


def _to_learn(counts: Counts, known: list[str]) -> Counts:
    """The table without the seed words, which there is no need to learn."""
    spellings: dict[str, str] = {}
    for word in counts.words:
        if (other := spellings.setdefault(label_key(word), word)) != word:
            raise InputError(f"scenes.csv has both {other!r} and {word!r}, which are one word in a corpus: merge them")
    dropped = [spellings.pop(word) for word in known if word in spellings]
    if not spellings:
        raise InputError("every object in scenes.csv is a seed word, so there is nothing to learn")
    if dropped:
        log.warning("scenes.csv: left out the objects that are seed words: %s", listed(dropped))
    kept = np.array([label_key(word) in spellings for word in counts.words])
    return select(counts, kept, kept @ counts.matrix > 0)


def _ground(
    words: tuple[str, ...], known: list[str], pictures: Path, corpus: Path, encoder: str, language: str, seed: int
) -> Grounding:
    images = read_images(pictures)
    by_key: dict[str, list[int]] = {}
    for tag, rows in images.by_concept().items():
        by_key.setdefault(label_key(tag), []).extend(rows)
    for kind, group in (("scenes.csv", words), ("seed_words.txt", known)):
        if missing := [word for word in group if label_key(word) not in by_key]:
            raise InputError(f"{pictures} has no folder of readable images for {listed(missing)}, of {kind}")
    novel = {word: by_key[label_key(word)] for word in words}
    tokeniser = Tokeniser(language, protect=[*words, *known])
    sentences = find_sentences(corpus, [*words, *known], tokeniser, seed=seed)
    if missing := [word for word in sentences if not sentences[word]]:
        raise InputError(f"no sentence of {corpus} mentions {listed(missing)}")
    apart = _apart(images, novel, {word: by_key[word] for word in known})
    return ground_in_corpus(images, novel, apart, sentences, corpus, tokeniser, encoder, np.random.default_rng(seed))


def _apart(images: ImageSet, novel: Pictured, known: Pictured) -> Pictured:
    """The seed words' images, without any that is also one of a word to learn, under whatever file name."""
    used = sorted({row for rows in (*novel.values(), *known.values()) for row in rows})
    pixels = {row: digest(images[row]) for row in track(used, "Looking for shared images", len(used))}
    shown = {pixels[row] for rows in novel.values() for row in rows}
    apart = {word: [row for row in rows if pixels[row] not in shown] for word, rows in known.items()}
    if empty := [word for word, rows in apart.items() if not rows]:
        raise InputError(f"every image of the seed word {listed(empty)} is also an image of a word to learn")
    if shared := sorted({images.names[row] for rows in known.values() for row in rows if pixels[row] in shown}):
        log.warning("left out seed words' images that words to learn also have: %s", listed(shared))
    return apart
