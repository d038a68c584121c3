"""From pixels and sentences to a grounding. Whatever is fitted here is fitted on the seed vocabulary alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wampimuk.datasets.images import Images, ImageSet
from wampimuk.spaces.matrices import unit
from wampimuk.spaces.projectors import Projector
from wampimuk.spaces.text.space import TextSpace
from wampimuk.spaces.visual.sift import resize
from wampimuk.spaces.visual.space import VisualSpace
from wampimuk.worlds.grounded.calibration import calibrate
from wampimuk.worlds.grounding import Grounding, Percepts, Seed

_THUMBNAIL = 64
_UNSEEN = 3  # images of each object that are kept out of the trials, if that is at most a quarter of them


@dataclass(frozen=True, eq=False)
class Material:
    """Some words, each with at least one image and one sentence."""

    images: Images
    pictured: Mapping[str, Sequence[int]]  # each word's images, by index; words may share one
    sentences: Mapping[str, Sequence[str]]


def ground(
    novel: Material,
    known: Material,
    text: TextSpace,
    visual: VisualSpace,
    projectors: Sequence[Projector],
    rng: np.random.Generator,
) -> Grounding:
    """Ground the `novel` words, given the `known` ones. Held-out known words choose among `projectors`.

    `text` must come from sentences that mention no novel word.
    """
    used, groups = _gather(known.pictured.values(), rng)
    pairs = np.array([(row, word) for word, rows in enumerate(groups) for row in rows])
    names = tuple(known.pictured)

    # What all sentences share says nothing about any word, and would favour the same objects whatever was said.
    seed_sentences = [unit(text.sentence_vectors(word, known.sentences[word])) for word in names]
    usual = np.concatenate(seed_sentences).mean(axis=0)
    spoken = np.repeat(np.arange(len(names)), [len(each) for each in seed_sentences])
    features = visual.fit_transform(_select(known.images, used))
    seed = Seed(names, text.lookup(names), features, pairs, centre(np.concatenate(seed_sentences), usual), spoken)
    projector, temperature = calibrate(seed, projectors, rng)

    words = tuple(novel.pictured)
    shown, unseen = _set_aside(list(novel.pictured.values()), rng)
    used, image_rows = _gather(shown, rng)
    images = _select(novel.images, used)
    side = min(_THUMBNAIL, visual.size_)

    said = [novel.sentences[word] for word in words]
    texts = [sentence for each in said for sentence in each]
    vectors = np.concatenate([unit(text.sentence_vectors(*each)) for each in zip(words, said, strict=True)])
    vectors = centre(vectors, usual)
    order = rng.permutation(len(texts))

    percepts = Percepts(
        words=words,
        pictures=np.array([resize(image, side) for image in images]),
        images=visual.transform(images),
        texts=tuple(texts[i] for i in order),
        sentences=vectors[order],
        vectors=unit(np.add.reduceat(vectors, _starts(said)[:-1])),
        seed=seed,
        visual=visual,
        projector=seed.train(projector),
        temperature=temperature,
    )
    aside = np.array([visual.shrink(novel.images[i]) for each in unseen for i in each], np.uint8)
    return Grounding(
        percepts, _starts(shown), np.concatenate(image_rows), _starts(said), np.argsort(order), _starts(unseen), aside
    )


def centre(vectors: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """A sentence with no familiar word stays zero."""
    return (vectors - usual * vectors.any(axis=1, keepdims=True)).astype(np.float32)


def _set_aside(groups: list[Sequence[int]], rng: np.random.Generator) -> tuple[list[list[int]], list[list[int]]]:
    """Split each word's images into shown and unseen. One that is shown for any word is unseen for none."""
    shuffled = [rng.permutation(group).tolist() for group in groups]
    shown = [group[min(_UNSEEN, len(group) // 4) :] for group in shuffled]
    anywhere = set().union(*shown)
    return shown, [[i for i in group if i not in anywhere] for group in shuffled]


def _gather(groups: Iterable[Sequence[int]], rng: np.random.Generator) -> tuple[list[int], list[list[int]]]:
    """The images that the groups use, in random order, and each group as rows of that list."""
    groups = list(groups)
    used = rng.permutation(np.unique(np.concatenate(groups))).tolist()
    row = {image: k for k, image in enumerate(used)}
    return used, [[row[image] for image in group] for group in groups]


def _select(images: Images, indices: list[int]) -> Images:
    return images.select(indices) if isinstance(images, ImageSet) else [images[i] for i in indices]


def _starts(groups: Sequence[Sequence[object]]) -> np.ndarray:
    return np.cumsum([0, *map(len, groups)])
