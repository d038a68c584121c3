"""The agent that learns from its reward alone."""

from typing import Any

import numpy as np

from wampimuk.agents.agent import AgentTraits, View, Visit
from wampimuk.base.errors import check_fraction, check_number
from wampimuk.worlds.options import Options, visit_length


class Bandit:
    """Epsilon-greedy on each situation's recent reward a trial, once it has tried them all.

    Recent, because a situation pays less the more it has taught: each visit moves its value by `step` of the way.
    `growth` lengthens visits as `dwell_growth` does. The reward `time` is the same everywhere, so it is given `words`.
    Lost words count as no gain. Otherwise it would shun the very situations in which they can be learned again.
    """

    def __init__(
        self, options: Options, learner: Any, epsilon: float = 0.1, step: float = 0.3, growth: float = 0.25
    ) -> None:
        self.epsilon, self.growth = check_number("epsilon", epsilon, 0, 1), check_number("growth", growth, 0, 1000)
        self.step = check_fraction("step", step, allow_one=True)
        self._least = 0.0 if isinstance(options.reward, str) else -np.inf  # a reward of your own may be a cost
        self.traits = AgentTraits(
            observe="experience", reward="words" if options.reward == "time" else True, knows="its choices"
        )

    def reset(self, rng: np.random.Generator) -> None:
        self._rng, self._values, self._situation, self._since = rng, np.zeros(0), 0, 0

    def act(self, view: View) -> Visit:
        if not len(self._values):
            self._values = np.full(len(view.observation), np.inf)
        values, last = self._values, self._situation
        if spent := view.trials - self._since:
            rate = max(view.reward / spent, self._least)
            values[last] = rate if values[last] == np.inf else values[last] + self.step * (rate - values[last])
        offered = np.ones(len(values), np.bool_) if view.closed is None or view.closed.all() else ~view.closed
        if self._rng.random() >= self.epsilon:
            offered &= values == values[offered].max()
        choices = np.flatnonzero(offered)
        self._situation, self._since = int(choices[self._rng.integers(len(choices))]), view.trials
        return Visit(self._situation, visit_length(view.dwell, self.growth, view.trials, len(values)))
