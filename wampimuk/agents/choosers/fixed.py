"""Agents that keep one mix of situations for life."""

from typing import Any

import numpy as np

from wampimuk.agents.agent import AgentTraits, Chooser, View, Visit, check_mix
from wampimuk.base import limits
from wampimuk.base.errors import check_choice
from wampimuk.theories.mixes.maximin_mix import plan_world
from wampimuk.theories.mixes.quickest_mix import quickest_mix
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World


class FixedMix:
    """Draws every trial's situation in proportion to `weights`, given in the order of `World.situations`."""

    def __init__(self, weights: Any) -> None:
        self.mix = check_mix(weights)

    @property
    def traits(self) -> AgentTraits:
        return AgentTraits(mix=self.mix)

    def act(self, view: View) -> Visit:
        return Visit(self.mix, limits.TRIALS)

    def marginal(self, world: World, needed: int) -> np.ndarray:
        """Each word's probability under this mix, which must be able to meet `needed` of them."""
        return Chooser(FixedMix(self.mix), Options()).marginal(world, needed)


def passive(world: World) -> FixedMix:
    """Every situation equally: the baseline of Hidaka et al. (2017)."""
    return FixedMix(world.uniform_mix)


def natural(world: World) -> FixedMix:
    """Each situation by its share of the counts, or equally if there were none."""
    return FixedMix(world.uniform_mix if world.shares is None else world.shares)


def optimal(world: World, minimise: str = "bound") -> FixedMix:
    """The paper's mix, which makes the rarest word as likely as it can be; or the one with the least median time."""
    if check_choice("minimise", minimise, ("bound", "median")) == "median":
        return FixedMix(world.derived(quickest_mix).mix)
    return FixedMix(world.derived(plan_world).mix)
