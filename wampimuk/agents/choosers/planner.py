"""The agent that knows P, and chooses afresh whenever the words that it lacks change."""

import math

import numpy as np

from wampimuk.agents.agent import View, Visit
from wampimuk.agents.choosers.ranking import new_ranking, stays_on_top
from wampimuk.agents.learners.fast import Fast
from wampimuk.base import limits
from wampimuk.base.compiled import compiled
from wampimuk.envs.judging import judge
from wampimuk.envs.learner import believe
from wampimuk.envs.lifetime import Lifetime
from wampimuk.envs.state import FEATURES, KNOWN, TRIALS, Life, Rules, Table
from wampimuk.envs.world import World

PATIENCE = 32
"""Hearings of unknown words that a situation may be expected to give in vain before its score is halved.

The `fast` learner waits that long for a word once in 10^14 times, so its jumps leave this out.
"""

_UNKNOWN, _ADVANTAGE = map(FEATURES["informed"].index, ("unknown", "advantage"))
_LONGEST = 2.0 * limits.TRIALS  # past any max_trials, and within what a Poisson draw and a clock can hold


def _goal_feature(coverage: float) -> int:
    """To learn every word, go where the missing ones are nearest their best. If some may be left, take any quickly."""
    return _ADVANTAGE if coverage == 1 else _UNKNOWN


class Planner:
    """Goes to the situation with the greatest sum, over the unknown words, of P_ij / max_k P_ik.

    Short of full coverage the sum is of P_ij. A learner that needs more than one hearing may be unable to learn a word
    in its best situation, so a situation that gives no progress loses score until another is tried.
    """

    observe = "informed"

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
        self._halvings[last] = self._in_vain[last] // PATIENCE
        with np.errstate(divide="ignore"):
            scores = np.log2(view.observation[:, _goal_feature(view.coverage)], dtype=np.float64) - self._halvings
        if view.closed is not None:
            scores[view.closed] = -np.inf
        self._situation, self._since = int(scores.argmax()), view.trials
        if scores[self._situation] == -np.inf:  # a childhood goes on when there is nothing left to learn
            self._rate = 0.0
            return Visit(np.ones(len(scores)), 1)
        self._rate = float(view.observation[self._situation, _UNKNOWN])
        return Visit(self._situation, min(math.ceil(PATIENCE / self._rate), limits.TRIALS), until_change=True)

    def live(self, lifetime: Lifetime) -> str | None:
        options = lifetime.options
        ideal = type(lifetime.learner) is Fast and options.labels == options.dwell == 1
        if not ideal or lifetime.on_trials or type(self) is not Planner:
            return None
        ranking, rng = new_ranking(len(lifetime.world.situations)), np.random.default_rng(lifetime.life.rng)
        columns = lifetime.world.derived(_columns)
        _jump(lifetime.table, lifetime.rules, lifetime.life, *columns, ranking, _goal_feature(options.coverage), rng)
        lifetime.read_clock()
        return "jump"


def _columns(world: World) -> tuple[np.ndarray, np.ndarray]:
    return world.probabilities.indices.astype(np.int64), world.probabilities.data


@compiled
def _jump(
    table: Table,
    rules: Rules,
    life: Life,
    words: np.ndarray,
    chances: np.ndarray,
    ranking: np.ndarray,
    feature: int,
    rng: np.random.Generator,
) -> None:
    """A lifetime of the `fast` learner in one event a word. `words` and `chances` are the cells of P.

    As in `envs.jumps`, trials arrive as a Poisson process, but each situation has a clock of its own that runs only
    while the agent is there. On the first visit its unknown words are queued by the times of their first hearings.
    """
    situations = len(ranking)
    queue, arrivals = np.empty(len(words), np.int64), np.empty(len(words))
    heads, clocks = np.full(situations, -1), np.zeros(situations)
    while life.clock[KNOWN] < rules.goal:
        situation = ranking[0]["situation"]
        if not stays_on_top(ranking, life.features[situation, feature]):
            continue
        if heads[situation] < 0:
            first = heads[situation] = table.start[situation]
            cells = np.arange(first, table.start[situation + 1])
            cells = cells[life.words["acquired"][words[cells]] == 0]
            times = rng.standard_exponential(len(cells)) / chances[cells]
            order = np.argsort(times)
            queue[first : first + len(cells)], arrivals[first : first + len(cells)] = words[cells[order]], times[order]
        while life.words[queue[heads[situation]]]["acquired"]:
            heads[situation] += 1
        word, arrival = queue[heads[situation]], arrivals[heads[situation]]
        expected = (arrival - clocks[situation]) * max(1 - life.lacks[situation]["probability"], 0)
        clocks[situation] = arrival
        life.clock[TRIALS] += 1 + rng.poisson(min(expected, _LONGEST))
        if life.clock[TRIALS] > rules.max_trials:
            life.clock[TRIALS] = rules.max_trials
            return
        believe(life.beliefs, word, life.words[word]["referent"])
        judge(table, rules, life)
