"""The paper's first half: what uneven word frequencies cost a passive learner."""

from collections.abc import Iterator

from wampimuk.experiments.replications.rows import Row
from wampimuk.theories.closed_forms import blythe_estimate, trials_an_hour, zipf_sensitivity
from wampimuk.theories.distribution import LearningTime
from wampimuk.worlds.generators import zipf_law
from wampimuk.worlds.time_bounds import bound, independent_root
from wampimuk.worlds.world import World

WORDS = 60_000
PAPER_SPEECH_WORDS, PAPER_SPEECH_P_MIN = 51_446, 1.089e-7


def zipf_rows() -> Iterator[Row]:
    p, approximation = zipf_law(WORDS, 1), blythe_estimate(WORDS)
    uniform_bound, zipf_bound = bound(1 / WORDS, WORDS, 0.01), bound(p.min(), WORDS, 0.01)
    yield Row("words an hour, 8 hours a day for 18 years", 1, trials_an_hour(WORDS))
    yield Row("uniform: W ln W", 660_126, approximation, note="an approximation")
    yield Row("uniform: true mean", None, LearningTime(zipf_law(WORDS, 0)).mean)
    yield Row("uniform: f at epsilon 0.5", None, bound(1 / WORDS, WORDS, 0.5))
    yield Row("uniform: f at epsilon 0.01", None, uniform_bound)
    yield Row("Zipf: min p", 1.44e-6, p.min())
    yield Row("Zipf: upper bound at epsilon 0.01", 1.08e7, zipf_bound)
    yield Row("Zipf: root of Eq. 2 at epsilon 0.01", None, independent_root(p, 0.01))
    yield Row("Zipf: root of Eq. 2 at epsilon 0.5", None, independent_root(p, 0.5))
    yield Row("Zipf: true mean", None, LearningTime(p).mean)
    yield Row("Zipf over uniform, as in the paper", 16.4, zipf_bound / approximation, note="a 99% bound over W ln W")
    yield Row("Zipf over uniform, like for like", None, zipf_bound / uniform_bound, note="two 99% bounds")
    yield Row("Zipf: trials an hour", 206, trials_an_hour(zipf_bound))
    yield Row("Zipf: trials a minute", 3, trials_an_hour(zipf_bound) / 60)
    slope = zipf_sensitivity(WORDS, 1)
    yield Row("Zipf: slope of log T+ in the exponent", None, slope, note="the printed formula gives minus this")
    yield Row("10 uniform words: f at epsilon 0.5", None, bound(0.1, 10, 0.5), note="not a bound on the true time")
    yield Row("10 uniform words: true median", None, LearningTime(zipf_law(10, 0)).quantile(0.5))


def speech_rows(world: World, label: str) -> Iterator[Row]:
    p = world.marginal(world.uniform_mix)
    note = "" if world.generated else "a later count of the corpus"
    yield Row(f"{label}: words", PAPER_SPEECH_WORDS, len(p), note=note)
    yield Row(f"{label}: min p", PAPER_SPEECH_P_MIN, p.min(), note=note)
    for epsilon, paper in ((0.01, 1.420e8), (0.5, 1.030e8)):
        recomputed = bound(PAPER_SPEECH_P_MIN, PAPER_SPEECH_WORDS, epsilon)
        yield Row(f"the paper's W and min p: upper bound at epsilon {epsilon}", paper, recomputed)
        yield Row(f"{label}: upper bound at epsilon {epsilon}", paper, bound(p.min(), len(p), epsilon), note=note)
    yield Row(f"{label}: true median", None, LearningTime(p).quantile(0.5))
