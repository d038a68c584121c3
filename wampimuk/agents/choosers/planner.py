"""The agent that knows P, and chooses afresh whenever the words that it lacks change."""

import math

import numpy as np

from wampimuk.agents.agent import AgentTraits, View, Visit
from wampimuk.agents.choosers.ranking import new_ranking, stays_on_top
from wampimuk.base import limits
from wampimuk.base.compiled import compiled, inline
from wampimuk.engine.features import FEATURES, ObservationFeatures, UnknownWords, change_unknown
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

PATIENCE = 32
"""Hearings of unknown words that a situation may be expected to give in vain before its score is halved.

The `fast` learner waits that long for a word once in 10^14 times, so its jumps leave this out.
"""

_UNKNOWN, _ADVANTAGE = map(FEATURES["informed"].index, ("unknown", "advantage"))
_LONGEST = 2.0 * limits.TRIALS  # past any max_trials, and within what a Poisson draw and a clock can hold


def _goal_feature(coverage: float) -> int:
    """To learn every word, go where the missing ones are nearest their best. If some may be left, take any quickly."""
    return _ADVANTAGE if coverage == 1 else _UNKNOWN


def _jumps(world: World, options: Options, rng: np.random.Generator) -> np.ndarray:
    features, columns = ObservationFeatures(world, 1, "informed"), world.probabilities
    features.reset()
    cells = columns.indptr.astype(np.int64), columns.indices.astype(np.int64), columns.data
    aims = new_ranking(len(world.situations)), _goal_feature(options.coverage), options.trial_limit(world)
    return _jump(features.unknown_words, *cells, *aims, np.random.default_rng(rng.bit_generator.random_raw(6)))


class Planner:
    """Goes to the situation with the greatest sum, over the unknown words, of P_ij / max_k P_ik.

    Short of full coverage the sum is of P_ij. A learner that needs more than one hearing may be unable to learn a word
    in its best situation, so a situation that gives no progress loses score until another is tried.
    """

    traits = AgentTraits(observe="informed", jumps=_jumps)
    patience: float = PATIENCE
    hearings: float = PATIENCE  # of unknown words, that a visit is expected to give at most

    def survey(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """Each situation's score, and its chance of teaching something on a trial."""
        return view.observation[:, _goal_feature(view.coverage)], view.observation[:, _UNKNOWN]

    def reset(self, rng: np.random.Generator) -> None:
        self._most_known = self._since = self._situation = 0
        self._rate = 0.0  # of unknown words, in the visit under way

    def act(self, view: View) -> Visit:
        if not view.trials:
            self._in_vain, self._halvings = np.zeros((2, len(view.observation)))
        last = self._situation
        self._in_vain[last] += self._rate * (view.trials - self._since)
        if view.known > self._most_known:
            self._most_known, self._in_vain[last] = view.known, 0
        self._halvings[last] = self._in_vain[last] // self.patience
        worth, rates = self.survey(view)
        with np.errstate(divide="ignore"):
            scores = np.log2(worth, dtype=np.float64) - self._halvings
        if view.closed is not None:
            scores[view.closed] = -np.inf
        self._situation, self._since = int(scores.argmax()), view.trials
        if scores[self._situation] == -np.inf:  # a lifetime may go on when there is nothing left to learn
            self._rate = 0.0
            return Visit(np.ones(len(scores)), limits.TRIALS if view.closed is None else 1, until_change=True)
        self._rate = float(rates[self._situation])
        return Visit(self._situation, min(math.ceil(self.hearings / self._rate), limits.TRIALS), until_change=True)


class Patient(Planner):
    """For a learner that counts hearings, of which none is in vain."""

    traits = AgentTraits(observe="informed")
    patience, hearings = math.inf, limits.TRIALS


@inline
def _sort(cells: np.ndarray, arrivals: np.ndarray) -> None:
    """Shell's sort, since NumPy's takes seconds to compile."""
    gap = len(cells)
    while gap > 1:
        gap = max(1, gap * 5 // 11)
        for k in range(gap, len(cells)):
            cell = cells[k]
            while k >= gap and arrivals[cells[k - gap]] > arrivals[cell]:
                cells[k], k = cells[k - gap], k - gap
            cells[k] = cell


@compiled
def _jump(
    lacks: UnknownWords,
    start: np.ndarray,
    words: np.ndarray,
    chances: np.ndarray,
    ranking: np.ndarray,
    feature: int,
    limit: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Each word's trial for the ideal learner, in one event a word. `start`, `words` and `chances` are the cells of P.

    As in `FirstHearings`, trials arrive as a Poisson process, but each situation has a clock of its own that runs
    only while the agent is there. Its unknown words get their times of first hearing on the first visit.
    """
    acquired, known, trials = np.zeros(len(lacks.home_start) - 1, np.int64), 0, 0
    queue, arrivals = np.empty(len(words), np.int64), np.empty(len(words))
    heads, clocks = np.full(len(ranking), -1), np.zeros(len(ranking))
    while known < len(acquired):
        situation = ranking[0]["situation"]
        if not stays_on_top(ranking, lacks.features[situation, feature]):
            continue
        if heads[situation] < 0:
            first = end = heads[situation] = start[situation]
            for cell in range(first, start[situation + 1]):
                if not acquired[words[cell]]:
                    arrivals[cell], queue[end] = rng.standard_exponential() / chances[cell], cell
                    end += 1
            _sort(queue[first:end], arrivals)
        while acquired[words[queue[heads[situation]]]]:
            heads[situation] += 1
        cell = queue[heads[situation]]
        expected = (arrivals[cell] - clocks[situation]) * max(1 - lacks.sums[situation]["probability"], 0)
        clocks[situation] = arrivals[cell]
        trials += 1 + rng.poisson(min(expected, _LONGEST))
        if trials > limit:
            break
        acquired[words[cell]], known = trials, known + 1
        change_unknown(lacks, words[cell], -1)
    return acquired
