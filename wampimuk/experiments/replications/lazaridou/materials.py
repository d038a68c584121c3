"""The real data of the replication, each part read or built when a table first needs it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.base.ownership import file_hash
from wampimuk.base.storage import cache_folder
from wampimuk.datasets.images import ImageSet, read_images
from wampimuk.datasets.people.norms import read_concreteness, read_similarities
from wampimuk.datasets.public.downloads import DATASETS
from wampimuk.datasets.text.captions import read_captions
from wampimuk.datasets.text.corpus import read_lines
from wampimuk.experiments.replications.lazaridou import paper
from wampimuk.spaces.cache import digest
from wampimuk.spaces.naming import tag_by_captions
from wampimuk.spaces.text.space import TextSpace, build_text_space
from wampimuk.spaces.text.tokens import Tokeniser
from wampimuk.spaces.visual.pretrained import centre_crop
from wampimuk.spaces.visual.sift import resize
from wampimuk.spaces.visual.space import VisualSpace

TEXTS: dict[str, dict[str, Any]] = {
    "LMI": {"weighting": "lmi", "power": 1.0, "centre": False},  # the paper's
    "PPMI": {"weighting": "ppmi", "power": 0.5, "centre": True},
}

_GREY_SIFT = {"colour": False, "root": False, "weighting": "lmi"}
VISUALS: dict[str, dict[str, Any]] = {
    "grey": _GREY_SIFT,  # the paper's, for CIFAR-100
    "scenes": _GREY_SIFT | {"words": 5000, "regions": 16},  # the paper's, for ESP
    "colour": {"colour": True, "root": True, "weighting": "root"},
    "dinov2": {"encoder": "dinov2"},
    "random": {"encoder": "random"},
}

PHOTOS_PER_CONCEPT = 5  # a word that tags fewer photos is not a concept
_PHOTO_SIDE = 128
_TEXT_VERSION = 3  # raise it when `build_text_space` would give other vectors


@dataclass(eq=False)
class Materials:
    """The data in `folder`, and how much of it to use."""

    folder: Path
    images: int  # of each CIFAR-100 concept
    pretrained_images: int  # of those, how many DINOv2 encodes
    pretrained: bool
    repeats: int
    seed: int
    _texts: dict[tuple[str, int], TextSpace] = field(default_factory=dict, init=False)

    def require(self, names: list[str]) -> None:
        """Refuse, before any work is done, to start without these data sets."""
        if missing := [name for name in dict.fromkeys(names) if not self.has(name)]:
            raise InputError(
                f"{self.folder} lacks {', '.join(missing)}: run `wampimuk data fetch {missing[0]}`, or give --data"
            )

    def has(self, name: str) -> bool:
        return DATASETS[name].present(self.folder)

    def path(self, name: str, part: int = 0) -> Path:
        return self.folder / DATASETS[name].files[part]

    def visual(self, name: str) -> VisualSpace:
        """One of `VISUALS`, not yet fitted."""
        return VisualSpace(**VISUALS[name], seed=self.seed)

    def text(self, name: str, every: int = 1) -> TextSpace:
        """One of `TEXTS`, from one line of the corpus in `every`, kept in the cache folder."""
        if (name, every) not in self._texts:
            corpus = self.path("simplewiki")
            key = digest(file_hash(corpus), TEXTS[name], every, _TEXT_VERSION)
            if not (path := cache_folder() / "features" / f"text-{key}.npz").exists():
                lines = islice(read_lines(corpus), 0, None, every)
                build_text_space(lines, protect=paper.CONCEPTS, **TEXTS[name]).save(path, True)
            self._texts[name, every] = TextSpace.load(path)
        return self._texts[name, every]

    @cached_property
    def ratings(self) -> list[tuple[str, str, float]]:
        return read_similarities(self.path("men"))

    @cached_property
    def concreteness(self) -> dict[str, float]:
        return read_concreteness(self.path("concreteness"))

    @cached_property
    def _cifar(self) -> ImageSet:
        return read_images(self.path("cifar100"))

    def cifar(self, concepts: tuple[str, ...], each: int) -> tuple[ImageSet, np.ndarray]:
        """The first `each` images of these concepts, and each image's place in `paper.CONCEPTS`."""
        found = self._cifar.by_concept()
        if missing := [concept for concept in paper.CONCEPTS if len(found.get(concept, ())) < 2]:
            raise InputError(f"{self.path('cifar100')} has fewer than 2 images of {', '.join(missing)}")
        images = self._cifar.select(index for concept in concepts for index in found[concept][:each])
        return images, np.array([paper.CONCEPTS.index(tags[0]) for tags in images.tags])

    @cached_property
    def _flickr(self) -> ImageSet:
        captions = read_captions(self.path("flickr8k"))
        return tag_by_captions(read_images(self.path("flickr8k", 1)), captions, Tokeniser(protect=paper.CONCEPTS))

    @cached_property
    def photos(self) -> ImageSet:
        """Flickr8k in memory at one size, each photo tagged with the content words of its captions."""
        return self._held(partial(resize, size=_PHOTO_SIDE))

    @cached_property
    def middles(self) -> ImageSet:
        """The same photos for DINOv2, cut square and not squeezed."""
        return self._held(partial(centre_crop, shorter=_PHOTO_SIDE, side=_PHOTO_SIDE))

    def _held(self, shrink: Callable[[np.ndarray], np.ndarray]) -> ImageSet:
        return replace(self._flickr, loaders=tuple(partial(np.asarray, shrink(photo)) for photo in self._flickr))

    @cached_property
    def concepts(self) -> dict[str, list[int]]:
        """The words of the text space that tag enough photos, with those photos."""
        words, tagged = set(self.text("LMI").words), self.photos.by_concept()
        return {tag: group for tag, group in tagged.items() if tag in words and len(group) >= PHOTOS_PER_CONCEPT}
