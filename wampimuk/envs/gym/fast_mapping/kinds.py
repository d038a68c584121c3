"""A grounded world's kinds, dealt into those to train on and those that are held out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.spaces.matrices import unit
from wampimuk.worlds.grounding import Grounding
from wampimuk.worlds.world import World


@dataclass(frozen=True, eq=False, repr=False)
class Kinds:
    """Some kinds of object, each with its views and with sentences that use its name."""

    names: tuple[str, ...]
    views: Sequence[np.ndarray]  # for each kind, its rows of `images` and `pictures`
    mentions: Sequence[np.ndarray]  # for each kind, its rows of `sentences` and `texts`
    images: np.ndarray  # (views, dimensions) float32; other kinds have rows here too
    pictures: Any  # by a row of `images`, its uint8 pixels
    sentences: np.ndarray  # (texts, dimensions) float32
    texts: Sequence[str]


class Split(NamedTuple):
    training: Kinds
    held_out: Kinds


def split_kinds(world: World, dimensions: int | None) -> Split:
    """Hold out a quarter of the kinds, always the same ones. A kind with no sentence is left out of both parts.

    Images keep the principal components of the training kinds' mean images, and sentences likewise. Neither space is
    turned towards the other, so how they correspond is left to be learned.
    """
    grounding = world.grounding
    if grounding is None:
        raise InputError(f"FastMapping-v0 needs images and sentences, which {world.name} lacks: try creatures")
    percepts = grounding.percepts
    mentions = _groups(grounding.sentence_rows, grounding.sentence_start)
    mentions = [rows[percepts.sentences[rows].any(axis=1)] for rows in mentions]
    described = [kind for kind in range(len(world.words)) if len(mentions[kind])]
    if len(described) < 4:
        raise InputError(f"FastMapping-v0 needs sentences, and {world.name} has them for {len(described)} words")
    held_out, training = np.split(np.random.default_rng(0).permutation(described), [len(described) // 4])

    views = _groups(grounding.image_rows, grounding.image_start)
    shown = Kinds(world.words, views, mentions, percepts.images, percepts.pictures, percepts.sentences, percepts.texts)
    trained = _select(shown, training)
    tested = _select(_never_shown(shown, trained, grounding), held_out)

    image_axes = _principal_axes(means(trained.images, trained.views), dimensions)
    text_axes = _principal_axes(means(trained.sentences, trained.mentions), dimensions)
    sentences = text_axes.reduce(percepts.sentences)
    return Split(
        replace(trained, images=image_axes.reduce(trained.images), sentences=sentences),
        replace(tested, images=image_axes.reduce(tested.images), sentences=sentences),
    )


def means(vectors: np.ndarray, groups: Sequence[np.ndarray]) -> np.ndarray:
    """(groups, dimensions): the mean of each group of rows."""
    return np.array([vectors[rows].mean(axis=0, dtype=float) for rows in groups])


def _groups(rows: np.ndarray, start: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, start[1:-1])


def _select(kinds: Kinds, chosen: np.ndarray) -> Kinds:
    """Those of the chosen kinds that have a view."""
    kept = [kind for kind in sorted(chosen) if len(kinds.views[kind])]
    return replace(
        kinds,
        names=tuple(kinds.names[kind] for kind in kept),
        views=[kinds.views[kind] for kind in kept],
        mentions=[kinds.mentions[kind] for kind in kept],
    )


def _never_shown(kinds: Kinds, trained: Kinds, grounding: Grounding) -> Kinds:
    """The kinds with only such views as share no pixels with training's."""
    if grounding.regions:  # the regions of one photograph overlap, so these must come from other photographs
        features, start = grounding.held_out
        views = _groups(np.arange(len(features)), start)
        return replace(kinds, views=views, images=features, pictures=grounding.unseen)
    used = np.concatenate(trained.views)  # two words may share an image
    return replace(kinds, views=[np.setdiff1d(rows, used) for rows in kinds.views])


class _Axes(NamedTuple):
    mean: np.ndarray
    basis: np.ndarray  # (all dimensions, those kept)

    def reduce(self, vectors: np.ndarray) -> np.ndarray:
        return unit((vectors - self.mean) @ self.basis).astype(np.float32)


def _principal_axes(vectors: np.ndarray, dimensions: int | None) -> _Axes:
    from sklearn.decomposition import PCA  # slow to import

    if dimensions is None:
        return _Axes(vectors.mean(axis=0), np.eye(vectors.shape[1]))
    fitted = PCA(svd_solver="full").fit(vectors)
    return _Axes(fitted.mean_, fitted.components_[:dimensions].T)
