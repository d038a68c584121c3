"""Which words a learner can learn in a world, said before a run."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_number
from wampimuk.base.progress import log
from wampimuk.datasets.counts.whole_scenes import narrowed
from wampimuk.envs.learner import learner_traits
from wampimuk.envs.options import Options, words_needed
from wampimuk.envs.worlds import identifiability
from wampimuk.envs.worlds.world import World

Finder = Callable[[Any, World, Options], np.ndarray]
"""From a learner, a world and the options to the words that are taken as hidden."""

_ADVICE = "--learnable counts among the words that it can learn"


def hidden_words(learner: Any, world: World, options: Options) -> np.ndarray:
    """The words that it declares it can never know. A learner that declares nothing, or that guesses, may yet hit on a
    word that has a companion. On whole scenes, and for `learnable`, such luck is not counted on.
    """
    declared = _declared(learner, world, options)
    # A cue can tell a word from its companion, but for a learner that eliminates only by ruling the companion out.
    if options.cue and (options.follows == options.labels == 1 or not learner_traits(learner).eliminates):
        return identifiability.NONE
    if declared is None and not learner_traits(learner).told and (world.whole or options.learnable):
        return identifiability.accompanied(world, options)
    return identifiability.NONE if declared is None else declared


def hidden_but_for_luck(learner: Any, world: World, options: Options) -> np.ndarray:
    """`hidden_words`, never counting on a lucky guess."""
    return hidden_words(learner, world, replace(options, learnable=True))


def goal(world: World, options: Options, hidden: np.ndarray) -> int:
    """How many words end a lifetime, if these are hidden."""
    counted = len(world.words) - len(hidden) if options.learnable else len(world.words)
    return words_needed(options.coverage, counted)


def _declared(learner: Any, world: World, options: Options) -> np.ndarray | None:
    find = learner_traits(learner).unlearnable
    return find(world, options) if find else None


def uncounted(learner: Any, world: World, options: Options) -> np.ndarray:
    """The words that coverage leaves out."""
    hidden = hidden_words(learner, world, options) if options.learnable else identifiability.NONE
    if len(hidden) == len(world.words):
        raise InputError(f"this learner can learn no word here ({_example(hidden, world, options)})")
    return hidden


def trial_limit(learner: Any, world: World, options: Options) -> int:
    """That of the options, where the default is stretched for a learner that says it needs many hearings."""
    limit, traits = options.trial_limit(world), learner_traits(learner)
    if options.max_trials:
        return limit
    if not traits.accumulates:
        return int(min(limit * check_number("slowness", traits.slowness, 1), limits.TRIALS))
    hits, chances, growth, at = traits.accumulates(world.words)
    slowing = 1 / chances.min()
    wait = at * math.exp(min(math.log(slowing) / growth, 100)) if growth else 0  # until every hearing is effective
    return int(min(limit * hits * (1 if growth else slowing) + wait, limits.TRIALS))


def check_learnable(learner: Any, world: World, options: Options) -> None:
    """Refuse a coverage that cannot be reached, and warn of hidden words that leave it in reach."""
    hidden = hidden_words(learner, world, options)
    if _beyond_reach(hidden, world, options):
        raise InputError(f"{_why_hidden(hidden, learner, world, options)}; {_ADVICE}")
    if len(hidden):
        log.warning(_why_hidden(hidden, learner, world, options))


def check_luck(learner: Any, world: World, options: Options, refuse: bool) -> None:
    """Refuse, or else warn of, a coverage that cannot be reached without guessing at words that have a companion."""
    hidden = hidden_but_for_luck(learner, world, options)
    if not _beyond_reach(hidden, world, options):
        return
    if refuse:
        raise InputError(f"{_why_hidden(hidden, learner, world, options)}; {_ADVICE}")
    log.warning(_why_hidden(hidden, learner, world, options))


def _beyond_reach(hidden: np.ndarray, world: World, options: Options) -> bool:
    # Someone who sets a limit of trials may want the curves of lifetimes that cannot finish.
    if options.learnable or options.max_trials is not None:
        return False
    return len(world.words) - len(hidden) < goal(world, options, hidden)


def _why_hidden(hidden: np.ndarray, learner: Any, world: World, options: Options) -> str:
    words, left = len(world.words), len(world.words) - len(hidden)
    fate = "can only guess at" if _declared(learner, world, options) is None else "can never learn"
    where = "in whole scenes" if world.whole else f"at scene size {options.scene_size}"
    cause = (
        f"this learner {fate} {len(hidden):,} of the {words:,} words, because {where} another object is always there "
        f"with each ({_example(hidden, world, options)})"
    )
    if options.learnable:
        return f"{cause}: coverage is counted among the other {left:,}"
    return f"{cause}: the most coverage it can reach is {left * 10_000 // words / 10_000:g}"


def check_visits(
    agent: str, mix: np.ndarray, learner: Any, world: World, options: Options, advice: str = ", or give --max-trials"
) -> None:
    """Refuse a fixed mix that keeps away from the only places where enough of the words could be learned."""
    if not (loss := lost_by(mix, learner, world, options)):
        return
    cause = f"{agent} can never finish: {loss}"
    if options.max_trials is None:
        raise InputError(f"{cause}; try optimal with no options{advice}")
    log.warning(cause)


def lost_by(mix: np.ndarray, learner: Any, world: World, options: Options, find: Finder = hidden_words) -> str | None:
    """In words, what a mix keeps the learner from, if that leaves the goal out of reach."""
    if mix.all() or learner_traits(learner).told:
        return None
    met, seen = world.marginal(mix) > 0, _visited(world, mix > 0)
    hidden, there = find(learner, world, options), find(learner, seen, options)
    lost = there[~np.isin(np.flatnonzero(met)[there], hidden)]
    unmet = np.setdiff1d(np.flatnonzero(~met), hidden)
    if met.sum() - len(there) >= goal(world, options, hidden) or not len(lost) + len(unmet):
        return None
    example = _example(lost, seen, options) if len(lost) else f"{world.words[unmet[0]]!r}: never met"
    return (
        f"in the situations that it visits, this learner cannot learn {len(lost) + len(unmet):,} of the words that it "
        f"could elsewhere ({example})"
    )


def _visited(world: World, situations: np.ndarray) -> World:
    """The part of a world that lies in these situations."""
    words = world.marginal(situations) > 0
    table = csc_array(world.probabilities[:, situations][words])
    names = tuple(compress(world.words, words)), tuple(compress(world.situations, situations))
    photographs = world.photographs and narrowed(world.photographs, words, situations)
    return World(table, *names, photographs=photographs, whole=world.whole)


def _example(hidden: np.ndarray, world: World, options: Options) -> str:
    """The commonest of the hidden words, and what hides it."""
    word = hidden[world.marginal(world.uniform_mix)[hidden].argmax()]
    others = identifiability.companions(world, options)[[word]].indices
    return f"{world.words[word]!r}: always with {world.words[others[0]]!r}" if len(others) else repr(world.words[word])
