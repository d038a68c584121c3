"""The learner that sees only regions, on MiniPlaces. Its features are encoded and cached before anything is timed."""

from importlib.util import find_spec

import numpy as np
from benchmarks._timing import peak_gigabytes, race

import wampimuk
from wampimuk.base.storage import data_folder

_LIFETIME = {"agents": "natural", "learner": "prototype", "trials": 60_000, "runs": 1}


class Counting(wampimuk.Prototype):
    """It counts the regions that it scores, for itself and for the judge."""

    traits = wampimuk.Prototype.traits

    def reset(self, setting, rng):
        super().reset(setting, rng)
        self.scored = 0

    def score(self, words, regions):
        self.scored += len(regions)
        return super().score(words, regions)


def rows():
    if not (data_folder() / "miniplaces").is_dir() or not find_spec("transformers"):
        return
    world = wampimuk.load_world("miniplaces")
    counting = Counting()
    wampimuk.simulate(world, **_LIFETIME | {"learner": counting})
    regions = np.resize(world.grounding.percepts.images, (counting.scored, counting.pictures.shape[1]))
    products = np.empty((len(regions), len(world.words)), np.float32)
    ours, product = race(
        lambda: wampimuk.simulate(world, **_LIFETIME),
        lambda: np.matmul(regions, counting.pictures.T, out=products),
        rounds=3,
    )
    work = "A `prototype` lifetime of 60,000 trials on MiniPlaces, judged: cost over its scores as one matrix product"
    yield work, ours / product, "at most 5", f"{ours:.2f} s, {product:.2f} s"

    peak = peak_gigabytes(f"import wampimuk; wampimuk.simulate('miniplaces', **{_LIFETIME})")
    yield "Its peak memory over 2 GB", peak / 2, "under 1", f"{peak:.2f} GB"
