"""The visual and text spaces of worlds whose scenes show their own regions."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.base.storage import cache_path, source_digest
from wampimuk.spaces.cache import digest
from wampimuk.spaces.matrices import unit
from wampimuk.spaces.text.space import TextSpace, build_text_space
from wampimuk.spaces.visual.space import VisualSpace
from wampimuk.worlds.grounded.store import stamp

_SIDE = 56  # four of DINOv2's patches; most regions have no more pixels than this


def region_space(encoder: str, regions: int) -> VisualSpace:
    """An unfitted space for so many regions. A region is squeezed square, so that none of it is cut off."""
    visual_words = min(1024, 8 * regions)
    return VisualSpace(encoder, words=visual_words, dimensions=192, size=_SIDE, crop=False, whiten=0.5)


def corpus_space(corpus: Path, language: str = "en") -> TextSpace:
    """Centred PPMI vectors from a whole corpus, which are built once for any world."""
    recipe = source_digest("spaces/text"), stamp(corpus), language
    path = cache_path("features", f"text-{digest(*recipe)}.npz")
    with suppress(InputError):  # one that is missing or damaged is made again
        return TextSpace.load(path)
    space = build_text_space(corpus, window=10, language=language)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    space.save(path, overwrite=True)
    return space


def full_vectors(text: TextSpace, names: Sequence[str]) -> np.ndarray:
    """(names, dimensions) unit rows. A phrase that the space lacks sums its words, and an unknown name has zeros."""
    vectors = np.zeros((len(names), text.vectors.shape[1]), np.float32)
    for row, name in enumerate(names):
        parts = [name] if name in text else name.replace("_", " ").split()
        vectors[row] = text.lookup(part for part in parts if part in text).sum(axis=0)
    return unit(vectors)
