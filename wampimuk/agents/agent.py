"""What an agent is: something that looks at a `View` and says where to go."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csc_array

from wampimuk.envs.lifetime import Lifetime
from wampimuk.envs.state import FEATURES


class View:
    """What an agent may know of the lifetime so far."""

    def __init__(self, lifetime: Lifetime, observe: str) -> None:
        self._lifetime = lifetime
        self.feature_names, self.informed = FEATURES[observe], observe == "informed"
        self.observation = lifetime.life.features.view()  # (situations, features), live
        self.observation.flags.writeable = False
        self.dwell = lifetime.options.dwell
        self.coverage = lifetime.options.coverage
        self.labels = lifetime.options.labels
        self.closed: np.ndarray | None = None  # in a childhood: (situations,) bool, if some cannot be chosen now

    @property
    def trials(self) -> int:
        return self._lifetime.trials

    @property
    def known(self) -> int:
        """How many words are judged known. Only an informed agent may ask."""
        if not self.informed:
            raise AttributeError('set observe = "informed" on the agent to be told how many words are known')
        return self._lifetime.known

    def feature(self, name: str) -> np.ndarray:
        """One feature of every situation."""
        return self.observation[:, self.feature_names.index(name)]

    def counts(self) -> csc_array:
        """(words, situations): how often each name was heard where. The agent must set `wants_counts = True`."""
        if not len(self._lifetime.life.counts):
            raise AttributeError("set wants_counts = True on the agent to have counts kept")
        return self._lifetime.counts()


@dataclass(frozen=True)
class Visit:
    """A choice that holds for some time. In one situation that is whole dwells; a mix holds for exactly `trials`."""

    choice: Any  # a situation's number, or a weight for each
    trials: int
    until_change: bool = False  # ask again once the known words change; for informed agents only


class Agent(Protocol):
    """Chooses situations. These attributes are optional:

    - `reset(rng)`, called before each lifetime;
    - `observe`, "experience" or "informed", if the agent needs one mode;
    - `wants_counts`, to use `View.counts`;
    - `live(lifetime)`, a quicker way to run a whole lifetime that has just been reset. It must be exact, and it returns
      the engine's name, or None to decline.
    """

    def act(self, view: View) -> Any:
        """A situation's number or a weight for each situation, for one dwell; or a `Visit`."""
