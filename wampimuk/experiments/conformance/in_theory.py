"""The traits that give a learner a theory, and so let its lifetimes be drawn without being played."""

from dataclasses import replace
from typing import Any

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.engine.lifetime import Lifetime
from wampimuk.experiments.conformance.candidate import SCENE_SIZE, Broken, Candidate
from wampimuk.experiments.conformance.in_experiments import it_verifies
from wampimuk.experiments.conformance.in_lifetimes import it_is_steady
from wampimuk.experiments.conformance.in_words import it_is_firm, it_is_word_by_word
from wampimuk.learners.cloning import spare
from wampimuk.learners.learnable import conditions_for, theory_of
from wampimuk.worlds.options import Options

_LIFETIMES = 300
_LONGEST = 5000  # trials; a theory that predicts more on so small a world is not played out
_TOLERANCE = 5 * 0.5 / np.sqrt(_LIFETIMES)  # five standard errors of a share


def check_theory(learner: Any) -> None:
    """Refuse a user's learner that does not follow the theory that it claims. The built-in ones are tested already."""
    if theory_of(learner) and not type(learner).__module__.startswith("wampimuk."):
        learner = spare(learner)
        candidate = Candidate(learner, learner)
        candidate.check(it_is_ideal, it_eliminates)
        if candidate.traits.word_by_word:
            candidate.check(it_is_word_by_word, it_is_steady, it_is_firm, it_verifies)
        try:
            candidate.check(it_takes_as_long_as_its_theory_says)
        except InputError as error:
            if error.__cause__ is None:  # otherwise it cannot run in this small world, and may be made for another
                raise


def it_is_ideal(candidate: Candidate) -> None:
    if not candidate.traits.ideal:
        return
    known = candidate.plainly.known
    heard = np.zeros(known.shape, bool)
    heard[np.arange(1, len(known)), candidate.plain_trials.words[:, 0]] = True
    if not np.array_equal(known, np.logical_or.accumulate(heard)):
        raise Broken("claims to be ideal, but does not know each word for good from its first hearing")


def it_eliminates(candidate: Candidate) -> None:
    if not candidate.traits.eliminates:
        return
    trials = candidate.plain_trials
    candidates: dict[int, set[int]] = {}
    for known, (word,), scene in zip(candidate.plainly.known[1:], trials.words, trials.objects, strict=True):
        candidates[word] = candidates.get(word, set(scene)) & set(scene[scene >= 0])
        if set(np.flatnonzero(known)) != {each for each, left in candidates.items() if len(left) == 1}:
            raise Broken("claims that it eliminates, but does not know a word just when one object is left for it")


def it_takes_as_long_as_its_theory_says(candidate: Candidate) -> None:
    """About half of its played lifetimes must end by the median of the theory's distribution, and of its jumps."""
    theory = candidate.traits.theory
    world = candidate.world
    options = Options(scene_size=SCENE_SIZE)
    if not (theory_of(candidate.learner) and theory and theory.applies(world, options)):
        return
    conditions = conditions_for(candidate.learner, world, options)
    mix = world.uniform_mix
    if len(conditions.hidden):
        return
    medians: list[tuple[float, float]] = []  # the least and the most that the median may be, by each account
    if time := theory.time(conditions, mix):
        medians.append((time.quantile(0.5),) * 2)
    if bounds := theory.bounds(conditions, mix):
        medians.append(bounds.trials(0.5))
    if jumps := theory.jumps(conditions, mix):
        rng = np.random.default_rng(0)
        draw = jumps.time or (lambda rng: jumps.acquisitions(rng).max())
        medians.append((float(np.median([draw(rng) for _ in range(10 * _LIFETIMES)])),) * 2)
    if not medians or np.max(medians) > _LONGEST:
        return
    times = _played_times(candidate, replace(options, max_trials=int(np.max(medians)) + 1))
    for least, most in medians:
        if (times < least).mean() > 0.5 + _TOLERANCE or (times <= np.ceil(most)).mean() < 0.5 - _TOLERANCE:
            raise Broken("does not take as long as its theory says")


def _played_times(candidate: Candidate, options: Options) -> np.ndarray:
    lifetime = Lifetime(candidate.world, candidate.learner, options)
    lifetime.idle = False  # every trial is played, whatever it claims
    times = []
    for run in range(_LIFETIMES):
        trials_rng, learner_rng = np.random.default_rng(run).spawn(2)
        lifetime.reset(trials_rng, learner_rng)
        lifetime.visit(candidate.world.uniform_mix, lifetime.limit)
        times.append(lifetime.goal_trial or np.inf)
    return np.array(times)


CHECKS = it_is_ideal, it_eliminates, it_takes_as_long_as_its_theory_says
