"""Lets any agent choose for a child, among the situations that are open."""

from typing import Any

import numpy as np

from wampimuk.agents.agent import Chooser, View
from wampimuk.engine.childhood.child import Child


class ChildhoodDriver:
    """Asks the agent before a visit, unless its last `Visit` still holds, and fits its choice to what is open.

    A mix keeps its proportions among the open situations. A choice of only closed ones counts as a mix of all alike.
    """

    def __init__(
        self, chooser: Chooser, agent: Any, child: Child, travel: np.ndarray, rng: np.random.Generator
    ) -> None:
        self._chooser, self._agent, self._child, self._rng = chooser, agent, child, rng
        self._view, self._away, self.fixed = View(child, chooser.observe), travel > 0, chooser.traits.mix is not None
        self._choice: Any = chooser.traits.mix
        self._holds_until, self._changes = 0, -1
        if self.fixed:
            child.source.go(self._choice)  # which checks it
        self._options: dict[int, tuple[list[Any], np.ndarray]] = {}  # of the choice, by the id of `closed`

    def choose(self, now: float, closed: np.ndarray | None) -> Any:
        self._consult(now, closed)
        if isinstance(self._choice, int) and (closed is None or not closed[self._choice]):
            return self._choice
        if id(closed) not in self._options:
            self._options[id(closed)] = self.divide(closed)
        places, bounds = self._options[id(closed)]
        return places[bounds.searchsorted(self._rng.random(), "right") if len(bounds) else 0]

    def _consult(self, now: float, closed: np.ndarray | None) -> None:
        child, view = self._child, self._view
        child.bring_to(now)
        reopened = isinstance(self._choice, int) and closed is not view.closed
        if child.trials < self._holds_until and self._changes in (-1, child.changes) and not reopened:
            return
        view.closed = closed
        visit = self._chooser.ask(self._agent, view, 1)
        self._holds_until = child.trials + visit.trials
        self._changes = child.changes if visit.until_change else -1
        situation = child.source.go(visit.choice)
        self._choice = situation if situation >= 0 else np.maximum(np.asarray(visit.choice, np.float64), 0)
        self._options.clear()

    def divide(self, closed: np.ndarray | None) -> tuple[list[Any], np.ndarray]:
        """The places that a visit can be in, and the bounds between their chances.

        Situations at home can be mixed trial by trial, so together they are one place.
        """
        offered = np.ones(len(self._away)) if closed is None else 1.0 - closed
        weights = offered if isinstance(self._choice, int) or not self._choice @ offered else self._choice * offered
        away, home = np.flatnonzero(weights * self._away), weights * ~self._away
        places: list[Any] = away.tolist()
        chances = weights[away].tolist()
        if home.any():
            places, chances = [*places, home], [*chances, home.sum()]
        return places, np.cumsum(chances)[:-1] / sum(chances)
