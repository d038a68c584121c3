"""The worlds of Flickr8k and CIFAR-100, with sentences from Wikipedia. Their situations are clusters of photos."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csc_array

from wampimuk.base.errors import InputError
from wampimuk.base.storage import data_folder
from wampimuk.datasets.counts.matrix import Counts
from wampimuk.datasets.images import ImageSet, read_images
from wampimuk.datasets.people.norms import read_concreteness
from wampimuk.datasets.public.downloads import DATASETS
from wampimuk.datasets.text.captions import read_captions
from wampimuk.spaces.text.space import find_sentences
from wampimuk.spaces.text.tokens import Tokeniser
from wampimuk.spaces.visual.space import VisualSpace
from wampimuk.worlds.grounded.corpora import Pictured, ground_in_corpus
from wampimuk.worlds.grounded.store import cached_world, stamp
from wampimuk.worlds.grounding import FEWEST_SEED_WORDS
from wampimuk.worlds.world import World

Pools = tuple[ImageSet, Pictured, Pictured]
"""Photos; the words that could be learned, with the photos to show; and the possible seed words, with theirs."""

_CONCRETE = 4.5  # the least rating of a word to learn, on Brysbaert et al.'s scale of 1 to 5
_SEED_CONCRETE = 4.0
_CAPTIONS = 2  # of a photo's five that must use a word
_PHOTOS = 5  # the fewest for a word to learn
_SEED_PHOTOS = 2
_MOST_SEED_PHOTOS = 50
_SENTENCES = 20


def flickr8k_world(words: int, situations: int, encoder: str, seed: int, data: str) -> World:
    corpus, *files = find_files(data, "simplewiki", "flickr8k", "concreteness")
    settings = words, situations, encoder, seed
    return cached_world(
        "flickr8k",
        (settings, stamp(corpus, *files)),
        lambda: photo_world(lambda rng: flickr8k_pools(files[0], files[1], files[2], rng), corpus, *settings),
    )


def cifar100_world(words: int, situations: int, images: int, encoder: str, seed: int, data: str) -> World:
    corpus, archive = find_files(data, "simplewiki", "cifar100")

    def pools(_: np.random.Generator) -> Pools:
        photos = read_images(archive)
        pictured = {word: rows[:images] for word, rows in photos.by_concept().items()}
        return photos, pictured, pictured

    settings = words, situations, encoder, seed
    inputs = settings, images, stamp(corpus, archive)
    return cached_world("cifar100", inputs, lambda: photo_world(pools, corpus, *settings))


def find_files(data: str, *names: str) -> list[Path]:
    """The files of these public data sets, which must have been fetched."""
    folder = data_folder(data).expanduser()
    for name in names:
        if not DATASETS[name].present(folder):
            raise InputError(f"this world needs the data set {name} in {folder}: run `wampimuk data fetch {name}`")
    return [folder / file for name in names for file in DATASETS[name].files]


def flickr8k_pools(captions: Path, archive: Path, norms: Path, rng: np.random.Generator) -> Pools:
    """Half of the photos are for the words to learn and half for the seed words, so that none serves both."""
    said = read_captions(captions)
    concreteness = read_concreteness(norms)
    photos = read_images(archive)
    tokeniser = Tokeniser()
    halves: tuple[dict[str, list[int]], ...] = {}, {}
    for place, photo in enumerate(rng.permutation(len(photos)).tolist()):
        texts = said.get(Path(photos.names[photo]).name, ())
        captions_using = Counter(word for text in texts for word in set(tokeniser.lemmas(text)))
        for word, count in captions_using.items():
            if count >= _CAPTIONS:
                halves[place % 2].setdefault(word, []).append(photo)

    def pool(half: dict[str, list[int]], rating: float, fewest: int) -> Pictured:
        return {w: half[w] for w in sorted(half) if concreteness.get(w, 0) >= rating and len(half[w]) >= fewest}

    # Without a cap, "dog" and "man" would be most of what the projector is trained on.
    known = {word: rows[:_MOST_SEED_PHOTOS] for word, rows in pool(halves[1], _SEED_CONCRETE, _SEED_PHOTOS).items()}
    return photos, pool(halves[0], _CONCRETE, _PHOTOS), known


def photo_world(
    pools: Callable[[np.random.Generator], Pools], corpus: Path, words: int, situations: int, encoder: str, seed: int
) -> World:
    """Draw the words to learn. The rest of the pool is the seed vocabulary."""
    photos_rng, words_rng, scenes_rng, rng = np.random.default_rng(seed).spawn(4)
    photos, shown, known = pools(photos_rng)
    labels = sorted({*shown, *known})
    tokeniser = Tokeniser(protect=labels)
    sentences = find_sentences(corpus, labels, tokeniser, seed=seed)
    common = {word for word in labels if len(sentences[word]) >= _SENTENCES}
    candidates = [word for word in shown if word in common]
    most = min(len(candidates), len(common) - FEWEST_SEED_WORDS)
    if words > most:
        raise InputError(f"words must be at most {max(most, 0):,}: no more have enough photos and sentences")
    chosen = np.sort(words_rng.permutation(len(candidates))[:words])
    novel = {candidates[i]: shown[candidates[i]] for i in chosen}
    known = {word: rows for word, rows in known.items() if word in common and word not in novel}
    counts = cluster_counts(photos, novel, situations, encoder, scenes_rng)
    grounding = ground_in_corpus(photos, novel, known, sentences, corpus, tokeniser, encoder, rng)
    return replace(World.from_counts(counts, "photographs"), grounding=grounding)


def cluster_counts(
    photos: ImageSet, novel: Pictured, situations: int, encoder: str, rng: np.random.Generator
) -> Counts:
    """Group the words' photos by k-means, and count each word's photos in each group."""
    from sklearn.cluster import KMeans

    rows = np.concatenate(list(novel.values()))
    used, places = np.unique(rows, return_inverse=True)
    if situations > len(used):
        raise InputError(f"situations must be at most {len(used):,}, the number of photos")
    space = VisualSpace(encoder, words=min(1024, 8 * len(used)), colour=True, root=True, weighting="lmi", dimensions=50)
    features = space.fit_transform(photos.select(used))
    found = KMeans(situations, n_init=3, random_state=int(rng.integers(2**32))).fit_predict(features)
    clusters = np.unique(found, return_inverse=True)[1]  # identical photos can leave a cluster empty
    owners = np.repeat(np.arange(len(novel)), [len(each) for each in novel.values()])
    matrix = csc_array((np.ones(len(rows)), (owners, clusters[places])))
    return Counts(matrix, tuple(novel), tuple(f"cluster{j + 1}" for j in range(matrix.shape[1])))
