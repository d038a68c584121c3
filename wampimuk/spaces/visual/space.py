"""The visual space of Lazaridou et al. (2014), section 4.2, and the same interface to a pretrained encoder."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator

from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_choice, check_number, check_whole
from wampimuk.base.ownership import check_replaceable
from wampimuk.base.progress import progress
from wampimuk.base.storage import cache_path, load_arrays, save_arrays
from wampimuk.datasets.images import Images
from wampimuk.spaces.cache import as_rgb, cached_features, digest
from wampimuk.spaces.matrices import multiply, svd_basis, unit, weigh
from wampimuk.spaces.visual import sift
from wampimuk.spaces.visual.pretrained import MODEL, centre_crop, margined, pretrained_features
from wampimuk.spaces.visual.threads import encode_in_threads

Groups = Sequence[Sequence[int]]
"""For each concept, the indices of its images."""

_KIND, _VERSION = "visual-space", 2
_PATCHES_PER_WORD = 30  # how many descriptors k-means sees
_NOISE = 384  # features of the random control


@dataclass(eq=False, repr=False)
class VisualSpace(BaseEstimator):
    """Turns images into unit vectors, one for each image or one for each concept.

    The paper's recipe is `colour=False, root=False, weighting="lmi"`.

    Args:
        encoder: `sift` for bags of dense SIFT words; `dinov2` for a pretrained network; or `random`, the control,
            which gives each image its own fixed noise.
        words: SIFT's visual words: 4,096 for the paper's CIFAR-100, 5,000 for its ESP.
        regions: 1, 4, 9 or 16 parts of the image, whose words are counted apart.
        colour: Use opponent-colour SIFT with mean colours, not grey SIFT.
        root: Use RootSIFT.
        weighting: For SIFT's counts: `root`, `lmi` or `ppmi`.
        dimensions: Kept by the SVD; fewer if the images are too few to give so many.
        size: The square that images are brought to. By default 112 for `dinov2`, and for `sift` the size of the images
            fitted, within 16 to 128.
        model: The name or folder of the DINOv2 model.
        crop: For `dinov2`: take the middle of each image, as its own processor does. Otherwise squeeze the whole.
        whiten: Divide each dimension by this power of its standard deviation, from 0 to 1.
        cache: Keep each image's features in the cache folder, so that a job resumes where it stopped.
    """

    encoder: str = "sift"
    _: KW_ONLY
    words: int = 4096
    regions: int = 4
    colour: bool = True
    root: bool = True
    weighting: str = "root"
    dimensions: int = 300
    size: int | None = None
    model: str = MODEL
    seed: int = 0
    cache: bool = True
    crop: bool = True
    whiten: float = 0.0

    def fit(self, images: Images, y: object = None, *, groups: Groups | None = None) -> Self:
        """Learn the visual words, the weighting and the SVD, from single images or from the concepts in `groups`."""
        self.fit_transform(images, groups=groups)
        return self

    def fit_transform(self, images: Images, y: object = None, *, groups: Groups | None = None) -> np.ndarray:
        """`fit` and then `transform`, encoding each image once."""
        self.check()
        if len(images if groups is None else groups) < 2:
            raise InputError("a visual space needs at least 2 images or concepts")
        self.size_ = self.size or 112
        fitted: dict[str, np.ndarray] = {}
        if self.encoder == "sift":
            sample = np.random.default_rng(self.seed).permutation(len(images))
            sides = [max(as_rgb(images[i]).shape[:2]) for i in sample[:25]]
            self.size_ = self.size or int(np.clip(np.median(sides), 16, 128))
            fitted |= self._vocabulary(images, sample)
        features = self._features(images, groups, fitted)
        if isinstance(features, np.ndarray):
            fitted["mean"] = features.mean(axis=0)
        else:
            totals = np.bincount(features.indices, features.data, features.shape[1])
            fitted["shares"] = totals / totals.sum()
        with progress("Reducing", None, minor=True):
            weighted = self._weigh(features, fitted)
            basis, spreads = svd_basis(weighted, self.dimensions, self.seed)
            fitted["basis"] = basis / spreads**self.whiten
        vectors = unit(multiply(weighted, fitted["basis"]))
        if np.allclose(vectors, vectors[0], rtol=0, atol=1e-6):
            raise InputError("the images are all alike, so there is no space to build")
        self.arrays_ = fitted
        return vectors

    def transform(self, images: Images, *, groups: Groups | None = None) -> np.ndarray:
        """(images, dimensions) float32; or with `groups`, a row for each concept, from the sum of its images."""
        fitted = self._fitted()
        if not len(images):
            raise InputError("there are no images to transform")
        return unit(multiply(self._weigh(self._features(images, groups, fitted), fitted), fitted["basis"]))

    def shrink(self, image: np.ndarray) -> np.ndarray:
        """A small square copy of an image, in which the fitted space sees what it sees in the image."""
        if self.encoder == "dinov2" and self.crop:
            return centre_crop(image, margined(self.size_), margined(self.size_))
        return sift.resize(image, self.size_)

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the fitted space as arrays and JSON. A pretrained model is named, not copied."""
        check_replaceable(Path(path), _KIND, overwrite)
        arrays, settings = self.parts()
        save_arrays(Path(path), _KIND, _VERSION, arrays, {"settings": settings})

    def parts(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The arrays and the settings, from which `from_parts` makes the fitted space again."""
        return self._fitted(), self.get_params() | {"size": self.size_}

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open what `save` wrote."""
        arrays, saved = load_arrays(Path(path), _KIND, _VERSION)
        return cls.from_parts(arrays, {"crop": False} | saved["settings"])  # format 1 squeezed

    @classmethod
    def from_parts(cls, arrays: dict[str, np.ndarray], settings: dict[str, Any]) -> Self:
        space = cls(**settings)
        space.arrays_, space.size_ = arrays, settings["size"]
        return space

    def check(self) -> None:
        """Refuse bad settings, before any image is read."""
        check_choice("encoder", self.encoder, ("sift", "dinov2", "random"))
        check_choice("weighting", self.weighting, ("lmi", "ppmi", "root"))
        check_choice("number of regions", str(self.regions), ("1", "4", "9", "16"))
        self.words = check_whole("words", self.words, 2, limits.VISUAL_WORDS)
        self.dimensions = check_whole("dimensions", self.dimensions, 1, limits.DIMENSIONS)
        self.seed = check_whole("seed", self.seed, 0, 2**32 - 1)
        self.whiten = check_number("whiten", self.whiten, 0, 1)
        if self.size is not None:
            self.size = check_whole("size", self.size, 16, limits.ENCODED_SIDE)

    def _fitted(self) -> dict[str, np.ndarray]:
        if not hasattr(self, "arrays_"):
            raise InputError("the visual space has not been fitted")
        return self.arrays_

    def _vocabulary(self, images: Images, order: np.ndarray) -> dict[str, np.ndarray]:
        """Cluster a few patches from each of many images."""
        patches, wanted = len(sift.regions_of(self.size_, 1)), _PATCHES_PER_WORD * self.words
        if len(images) * patches < self.words:
            raise InputError(
                f"{len(images)} images have {len(images) * patches:,} patches, too few for {self.words:,} "
                "visual words: ask for fewer words"
            )
        chosen = [sift.resize(as_rgb(images[i]), self.size_) for i in order[: max(wanted // 40, 100)]]
        name = digest(*chosen, self.words, self.colour, self.root, self.seed, _VERSION)
        path = cache_path("features", f"vocabulary-{name}.npz")
        if self.cache:
            with suppress(InputError):  # one that is missing or damaged is made again
                return load_arrays(path, "visual-words", _VERSION)[0]
        rng = np.random.default_rng(self.seed)
        each = -(-wanted // len(chosen))
        with progress("Learning visual words", None):
            sample = [self._describe([image])[0, rng.permutation(patches)[:each]] for image in chosen]
            axes, centres = sift.learn_vocabulary(np.concatenate(sample), self.words, self.seed)
        vocabulary = {"axes": axes, "centres": centres}
        if self.cache:
            save_arrays(path, "visual-words", _VERSION, vocabulary, {})
        return vocabulary

    def _describe(self, images: Sequence[np.ndarray]) -> np.ndarray:
        return sift.describe(images, self.size_, self.colour, self.root)

    def _features(self, images: Images, groups: Groups | None, fitted: dict[str, np.ndarray]) -> Any:
        """Sparse counts of visual words, or dense features: a row for each image, or for each group."""
        if groups is not None and not all(len(g) and min(g) >= 0 and max(g) < len(images) for g in groups):
            raise InputError(f"each group must list some of the {len(images):,} images, by index")
        if self.encoder == "sift":
            features = self._bags(images, fitted["axes"], fitted["centres"])
        elif self.encoder == "dinov2":
            features = unit(pretrained_features(images, self.model, self.size_, self.cache, self.crop))
        else:
            streams = (np.random.default_rng([self.seed, int(digest(as_rgb(image)), 16)]) for image in images)
            features = unit(np.array([rng.standard_normal(_NOISE, np.float32) for rng in streams]))
        if groups is None:
            return features
        sizes = np.array([len(group) for group in groups])
        weights = np.ones(sizes.sum(), np.float32)
        members = csr_array((weights, np.concatenate(groups), np.r_[0, sizes.cumsum()]), (len(sizes), len(images)))
        # Every image has the same number of patches, so its counts are already normalised as the paper asks. A dense
        # sum's length would give away its number of images, and with it the word's frequency, even to the control.
        return members @ features if self.encoder == "sift" else unit(members @ features)

    def _bags(self, images: Images, axes: np.ndarray, centres: np.ndarray) -> csr_array:
        def encode(block: Sequence[np.ndarray]) -> list[np.ndarray]:
            step = max(1, 2**14 // self.size_**2)  # as many images as keep the planes in the processor's cache
            return encode_in_threads(lambda part: sift.quantise(self._describe(part), axes, centres), block, step)

        recipe = f"sift-{digest(axes, centres, self.size_, self.root, _VERSION)}" if self.cache else None
        words = np.array(list(cached_features(images, encode, recipe, np.uint16, batch=64 if self.size_ > 64 else 256)))
        columns = (sift.regions_of(self.size_, self.regions) * len(centres) + words).astype(np.int32)
        starts = np.arange(len(words) + 1) * words.shape[1]
        shape = len(words), self.regions * len(centres)
        bags = csr_array((np.ones(words.size, np.float32), columns.ravel(), starts), shape)
        bags.sum_duplicates()
        return bags

    def _weigh(self, features: Any, fitted: dict[str, np.ndarray]) -> Any:
        return features - fitted["mean"] if "mean" in fitted else weigh(features, fitted["shares"], self.weighting)
