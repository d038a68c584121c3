"""Real photographs as whole scenes, with their captions as the utterances."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csc_array

from wampimuk.base.errors import InputError
from wampimuk.datasets.counts.matrix import Counts, Photographs
from wampimuk.datasets.images import ImageSet
from wampimuk.engine.sources.source import Block, Gold, Source
from wampimuk.spaces.text.space import find_sentences
from wampimuk.spaces.text.tokens import Tokeniser
from wampimuk.worlds.grounded.corpora import ground_in_corpus
from wampimuk.worlds.world import World

_CONCRETE, _SEED_CONCRETE = 4.5, 4.0  # on Brysbaert et al.'s scale of 1 to 5
_LOOKS, _SEED_LOOKS = 8, 20  # the most photographs of one word
_SENTENCES = 20  # that a seed word needs in the corpus


class Captioned(Source):
    """Every caption once, in an order that is new each lifetime.

    A photograph's objects are the words to learn that any of its captions uses. It is not cut into objects, so each is
    shown by another photograph that has it. A third of the photographs are scenes, a third show objects, and a third
    train the projector, so that none serves twice. Half of the concrete words are to be learned; the rest are seeds.
    """

    def __init__(
        self,
        photos: ImageSet,
        captions: Mapping[str, Sequence[str]],
        concreteness: Mapping[str, float],
        corpus: Path,
        encoder: str,
        rng: np.random.Generator,
    ) -> None:
        texts = [captions.get(Path(name).name, ()) for name in photos.names]
        concrete = sorted(word for word, rating in concreteness.items() if rating >= _SEED_CONCRETE)
        tokeniser, wanted = Tokeniser(), set(concrete)
        said = [[[word for word in tokeniser.lemmas(text) if word] for text in each] for each in texts]
        scenes, looks, seeds = (_users(said, part, wanted) for part in np.array_split(rng.permutation(len(said)), 3))
        chosen = [word for word in concrete if concreteness[word] >= _CONCRETE and rng.random() < 0.5]
        novel = {word: _likeliest(looks[word], _LOOKS) for word in chosen if word in scenes and word in looks}
        if len(novel) < 2:
            raise InputError(f"the captions have {len(novel)} concrete words to learn, and 2 are needed")
        familiar = _in_corpus(corpus, seeds.keys() - set(chosen), tokeniser)
        known = {word: _likeliest(seeds[word], _SEED_LOOKS) for word in sorted(familiar)}
        sentences = {word: [texts[photo][k] for photo, k in scenes[word]] for word in novel}
        for word in known:  # the words to learn are struck out of these
            sentences[word] = [" ".join(w for w in said[photo][k] if w not in novel) for photo, k in seeds[word]]
        self.grounding = ground_in_corpus(photos, novel, known, sentences, corpus, tokeniser, encoder, rng)
        self._list([scenes[word] for word in novel])

    def _list(self, uses: list[list[tuple[int, int]]]) -> None:
        """From each word's photographs and captions, in the order of its sentences."""
        grounding, names = self.grounding, self.grounding.percepts.words
        heard: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
        shown: dict[int, dict[int, None]] = defaultdict(dict)
        for word, each in enumerate(uses):
            for row, (photo, k) in zip(grounding.sentence_rows[grounding.sentence_start[word] :], each, strict=False):
                heard[photo, k].append((word, row))
                shown[photo][word] = None
        self.gold, self.percepts = Gold(names, names, np.arange(len(names))), grounding.percepts
        self.utterance_size, self.scene_size = (max(map(len, each.values())) for each in (heard, shown))
        self._trials = trials = self.new_block(len(heard))
        for row, ((photo, _), pairs) in enumerate(heard.items()):
            trials.words[row, : len(pairs)], trials.sentences[row, : len(pairs)] = np.transpose(pairs)
            trials.objects[row, : len(shown[photo])] = list(shown[photo])
        cells = np.array([(word, place) for place, each in enumerate(shown.values()) for word in each]).T
        holds = csc_array((np.ones(cells.shape[1]), tuple(cells)))
        photographs = Photographs(holds, np.zeros(len(shown), int))
        counts = Counts(csc_array(holds.sum(axis=1)[:, None]), names, tuple(self.situations), photographs)
        self.world = World.from_counts(counts, "captions").with_scenes("whole")

    def __len__(self) -> int:
        return len(self._trials.words)

    def reset(self, run: int, rng: np.random.Generator) -> None:
        order, start = rng.permutation(len(self)), self.grounding.image_start
        self._lifetime = Block(*(part[order] for part in self._trials))
        objects = self._lifetime.objects
        places = np.argsort(rng.random(objects.shape) + (objects < 0))
        objects[:] = np.take_along_axis(objects, places, axis=1)
        rows = self.grounding.image_rows[start[:-1][objects] + rng.integers(np.diff(start)[objects])]
        self._lifetime.images[:] = np.where(objects < 0, -1, rows)

    def fill(self, block: Block, start: int) -> int:
        count = min(len(block.words), len(self) - start)
        for part, listed in zip(block[:5], self._lifetime, strict=False):
            part[:count] = listed[start : start + count]
        return count


def _users(said: list[list[list[str]]], photos: np.ndarray, wanted: set[str]) -> dict[str, list[tuple[int, int]]]:
    """For each wanted word, the photograph and the number of each caption that uses it."""
    found = defaultdict(list)
    for photo in photos.tolist():
        for k, words in enumerate(said[photo]):
            for word in wanted.intersection(words):
                found[word].append((photo, k))
    return dict(found)


def _likeliest(uses: list[tuple[int, int]], most: int) -> list[int]:
    """The photographs of which most captions use a word."""
    return [photo for photo, _ in Counter(photo for photo, _ in uses).most_common(most)]


def _in_corpus(corpus: Path, words: set[str], tokeniser: Tokeniser) -> list[str]:
    """Those with enough sentences for a text vector of their own."""
    found = find_sentences(corpus, sorted(words), tokeniser, _SENTENCES)
    return [word for word, sentences in found.items() if len(sentences) == _SENTENCES]
