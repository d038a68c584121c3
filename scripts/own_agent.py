"""An agent of your own: stay where new words keep coming, and move on when they stop.

python scripts/own_agent.py
wampimuk simulate sunlike --coverage 0.9 --runs 10 --agent passive --agent scripts.own_agent:Forager:patience=3
"""

import numpy as np

import wampimuk


class Forager:
    """Goes round the situations, and leaves one after a visit that brought no name that was new there."""

    observe = "experience"

    def __init__(self, patience: float = 1.0) -> None:
        self.patience = patience

    def reset(self, rng: np.random.Generator) -> None:
        self.here, self.types_before = 0, -1

    def act(self, view) -> wampimuk.Visit:
        heard = 1 / view.feature("untried")  # one more than the names heard in each situation
        types = np.rint(view.feature("variety") * heard)
        if types[self.here] == self.types_before:
            self.here = (self.here + 1) % len(types)
        self.types_before = types[self.here]
        return wampimuk.Visit(self.here, trials=max(1, int(self.patience * types[self.here] ** 1.5)))


if __name__ == "__main__":
    print(
        wampimuk.simulate("sunlike:words=300,situations=50", ["passive", Forager(), "curious"], runs=10, coverage=0.9)
    )
