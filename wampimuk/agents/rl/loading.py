"""A stored policy in a user's hands."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from wampimuk.agents.agent import View, Visit
from wampimuk.agents.rl.agent import PolicyAgent
from wampimuk.agents.rl.policy import Policy, read_policy
from wampimuk.base.errors import InputError, check_whole
from wampimuk.engine.features import FEATURES, unscale


class LoadedPolicy(PolicyAgent):
    def __init__(self, policy: Policy, seed: int) -> None:
        super().__init__(policy)
        self._direct = PolicyAgent(replace(policy, scaled=False))  # the environment has done any scaling
        self._direct.reset(np.random.default_rng(seed))

    def act(self, view: View) -> Visit:
        self._check(view.observation.size)
        return super().act(view)

    def __call__(self, observation: np.ndarray) -> Any:
        """An action for one observation of the environment that it was trained in. It is never in the padding."""
        self._check(np.size(observation))
        features = np.asarray(observation, np.float32).reshape(-1, len(FEATURES[self.policy.observe]))
        slots = len(features)
        situations = int(np.flatnonzero(features.any(axis=1)).max(initial=-1)) + 1  # the padding is all zeros
        if not situations:
            raise InputError("this observation is all zeros, so it shows no situation to choose")
        if self.policy.situations is None:  # it scores each situation alone
            features = unscale(features[:situations]) if self.policy.scaled else features[:situations]
        view: Any = SimpleNamespace(observation=features, trials=0, closed=None)
        choice = self._direct.act(view).choice
        if np.ndim(choice):
            return np.pad(np.asarray(choice)[:situations], (0, slots - situations), constant_values=-1)
        return choice % situations  # the situation that the environment took it for in training

    def _check(self, size: int) -> None:
        situations, features = self.policy.situations, len(FEATURES[self.policy.observe])
        if size % features or situations not in (None, size // features):
            each = f"each of {situations:,} situations" if situations else "each situation"
            raise InputError(f"this policy reads {features} features of {each}, and not {size:,} values")


def load_policy(path: str | Path, seed: int = 0) -> LoadedPolicy:
    """Open what `save_policy` or `train` wrote, without torch or pickle.

    It is an agent for `simulate` and `evaluate`, and a function from observation to action, whose draws `seed` fixes.
    """
    policy = read_policy(Path(path).expanduser())
    if policy.reads_counts:
        raise InputError(f"{path} reads how often each name was heard, which no observation shows: run it as rl:{path}")
    return LoadedPolicy(policy, check_whole("seed", seed, 0))
