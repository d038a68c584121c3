"""What can be said of a learner before a run: its theory, and which words it can learn in a world."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_number
from wampimuk.base.progress import log
from wampimuk.datasets.counts.whole_scenes import narrowed
from wampimuk.learners.interface import learner_traits
from wampimuk.theories.conditions import Conditions
from wampimuk.theories.elimination import Elimination
from wampimuk.theories.hearing import Hearing
from wampimuk.theories.interface import Theory
from wampimuk.theories.word_by_word import WordByWord
from wampimuk.worlds import identifiability
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

Finder = Callable[[Any, World, Options], np.ndarray]
"""From a learner, a world and the options to the words that are taken as hidden."""

_REGION_TRIALS_A_WORD = 400  # some of its words never pass, so a learner that sees regions is not waited for long
_ADVICE = "--learnable counts among the words that it can learn"


def theory_of(learner: Any) -> Theory | None:
    """The theory that the learner names, or else the one that its promises imply."""
    traits = learner_traits(learner)
    if traits.theory is not None:
        if not isinstance(traits.theory, Theory):
            raise InputError(f"the trait theory must be an instance of wampimuk.Theory, not {traits.theory!r}")
        return traits.theory
    if traits.ideal:
        return Hearing()
    if traits.eliminates:
        return Elimination()
    if traits.word_by_word:
        recall = partial(traits.verifies, learner) if traits.verifies else None
        return WordByWord(traits.steady, recall)
    return None


def conditions_for(learner: Any, world: World, options: Options) -> Conditions:
    """What its theory is asked about. It is an error if coverage would have no word to count."""
    hidden = hidden_words(learner, world, options)
    if options.learnable and len(hidden) == len(world.words):
        raise InputError(f"this learner can learn no word here ({_example(hidden, world, options)})")
    return Conditions(world, options, hidden)


def hidden_words(learner: Any, world: World, options: Options) -> np.ndarray:
    """The words that it declares it can never know. A learner that declares nothing, or that guesses, may yet hit on a
    word that has a companion. On whole scenes, and for `learnable`, such luck is not counted on.
    """
    declared = _declared(learner, world, options)
    if declared is not None:
        return declared
    if options.cue or learner_traits(learner).told:
        return identifiability.NONE
    if world.whole or options.learnable:
        return identifiability.accompanied(world, options)
    return identifiability.NONE


def hidden_but_for_luck(learner: Any, world: World, options: Options) -> np.ndarray:
    """`hidden_words`, never counting on a lucky guess."""
    return hidden_words(learner, world, replace(options, learnable=True))


def never_learned(learner: Any, world: World, options: Options) -> np.ndarray:
    """Those of `hidden_words` that not even luck can teach it."""
    declared = _declared(learner, world, options)
    return identifiability.NONE if declared is None else declared


def _declared(learner: Any, world: World, options: Options) -> np.ndarray | None:
    """The words that its theory, or else its trait `unlearnable`, says it can never know. None if neither says."""
    if learner_traits(learner).regions:
        return _untested(world)
    theory = theory_of(learner)
    by_theory = theory.unlearnable(world, options) if theory else None
    if by_theory is not None:
        return np.asarray(by_theory, np.int64)
    find = learner_traits(learner).unlearnable
    if find is None or options.cue:  # a cue can tell a word from its companion
        return None
    return find(world, options)


def _untested(world: World) -> np.ndarray:
    """The words that have no held-out image, on which a learner that sees regions could be found to know them."""
    return np.flatnonzero(np.diff(world.grounding.held_out.start) == 0) if world.grounding else identifiability.NONE


def uncounted(learner: Any, world: World, options: Options) -> np.ndarray:
    """The words that coverage leaves out."""
    return conditions_for(learner, world, options).hidden if options.learnable else identifiability.NONE


def trial_limit(learner: Any, world: World, options: Options) -> int:
    """That of the options, where the default is stretched for a learner that says it needs many hearings."""
    usual = options.trial_limit(world)
    if options.max_trials:
        return usual
    if learner_traits(learner).regions:
        return _REGION_TRIALS_A_WORD * len(world.words)
    theory = theory_of(learner)
    limit = theory.trial_limit(world, usual) if theory else usual
    slowness = check_number("slowness", learner_traits(learner).slowness, 1)
    return int(min(limit * slowness, limits.TRIALS))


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
    conditions = Conditions(world, options, hidden)
    return conditions.learnable < conditions.goal


def _why_hidden(hidden: np.ndarray, learner: Any, world: World, options: Options) -> str:
    words = len(world.words)
    left = words - len(hidden)
    fate = "can only guess at" if _declared(learner, world, options) is None else "can never learn"
    where = "in whole scenes" if world.whole else f"at scene size {options.scene_size}"
    because = f"{where} another object is always there with each ({_example(hidden, world, options)})"
    if learner_traits(learner).regions:
        because = f"they have too few images to hold any out for a test ({world.words[hidden[0]]!r}, for one)"
    cause = f"this learner {fate} {len(hidden):,} of the {words:,} words, because {because}"
    if options.learnable:
        return f"{cause}: coverage is counted among the other {left:,}"
    return f"{cause}: the most coverage it can reach is {left * 10_000 // words / 10_000:g}"


def check_visits(
    agent: str, mix: np.ndarray, learner: Any, world: World, options: Options, advice: str = ", or give --max-trials"
) -> None:
    """Refuse a fixed mix that keeps away from the only places where enough of the words could be learned."""
    loss = lost_by(mix, learner, world, options)
    if not loss:
        return
    cause = f"{agent} can never finish: {loss}"
    if options.max_trials is None:
        raise InputError(f"{cause}; try optimal with no options{advice}")
    log.warning(cause)


def lost_by(mix: np.ndarray, learner: Any, world: World, options: Options, find: Finder = hidden_words) -> str | None:
    """In words, what a mix keeps the learner from, if that leaves the goal out of reach."""
    if mix.all() or learner_traits(learner).told or learner_traits(learner).regions:
        return None
    met = world.marginal(mix) > 0
    seen = _visited(world, mix > 0)
    hidden = find(learner, world, options)
    hidden_there = find(learner, seen, options)  # numbered among the words that are met
    if met.sum() - len(hidden_there) >= Conditions(world, options, hidden).goal:
        return None
    lost = hidden_there[~np.isin(np.flatnonzero(met)[hidden_there], hidden)]
    unmet = np.setdiff1d(np.flatnonzero(~met), hidden)
    if not len(lost) + len(unmet):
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
