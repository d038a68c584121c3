"""Objects by scene, from ADE20K's index."""

import re
import zlib
from pathlib import Path

import numpy as np

from wampimuk.base import limits
from wampimuk.base.errors import InputError
from wampimuk.datasets.counts.matrix import Counts
from wampimuk.datasets.counts.tallies import gather


def read_ade20k(path: Path, notes: list[str]) -> Counts:
    """Whole objects, not parts, in each scene category of `index_ade20k.mat`."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    limits.check_file(path, limits.TABLE_BYTES)
    try:
        index = loadmat(path, variable_names=["index"], squeeze_me=True)["index"]
        folders, names, present, parts = (
            index[field].item() for field in ("folder", "objectnames", "objectPresence", "objectIsPart")
        )
        scenes = [re.sub(r"^.*?/(?:training|validation)/(?:\w/)?", "", folder) for folder in folders]
        rows, images = np.nonzero(present)
        whole = present[rows, images].astype(float) - parts[rows, images]
    except (MatReadError, LookupError, ValueError, TypeError, NotImplementedError, OSError, zlib.error) as error:
        raise InputError(f"{path} is not ADE20K's index (index_ade20k.mat), or it is damaged") from error
    words = [str(name).strip() for name in names]
    keep = (whole > 0) & ~np.isin(words, ["", "-"])[rows] & (np.array(scenes) != "misc")[images]
    notes.append(f"dropped parts, and {whole[~keep].sum():,.0f} objects that have no name or are in the folder 'misc'")
    used_words, rows = np.unique(rows[keep], return_inverse=True)
    used_images, images = np.unique(images[keep], return_inverse=True)
    words, scenes = [words[at] for at in used_words], [scenes[at] for at in used_images]
    return gather(words, scenes, rows, images, whole[keep], images)
