"""The `rl` agent, which acts by a stored policy and needs no torch."""

from pathlib import Path

import numpy as np

from wampimuk.agents.agent import AgentTraits, View, Visit
from wampimuk.agents.compiled_agent import CompiledAgent
from wampimuk.agents.rl.forecaster import Forecaster
from wampimuk.agents.rl.policy import Policy, read_policy
from wampimuk.agents.rl.scoring import Leanings, choose
from wampimuk.base.errors import InputError, check_choice
from wampimuk.base.sampling import stream
from wampimuk.engine.features import FEATURES
from wampimuk.worlds.options import Options, visit_length
from wampimuk.worlds.world import World

SHIPPED = Path(__file__).with_name("shipped")


class PolicyAgent:
    """Draws its choices as the policy did in training, for visits as long as they were there."""

    def __init__(self, policy: Policy) -> None:
        self.policy, self.traits = policy, AgentTraits(observe=policy.observe)

    def reset(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def act(self, view: View) -> Visit:
        policy = self.policy
        scores = policy.scores(view.observation)
        trials = visit_length(policy.dwell, policy.dwell_growth, view.trials, len(scores))
        if policy.spread is not None:
            return Visit(np.clip(self._rng.normal(scores, policy.spread), -1, 1), trials)
        if view.closed is not None:
            scores = np.where(view.closed, -np.inf, scores)
        return Visit(int(np.argmax(scores + self._rng.gumbel(size=len(scores)))), trials)


class SharedPolicyAgent(CompiledAgent):
    """The same, compiled, for a policy that chooses one situation with shared weights."""

    choose = staticmethod(choose)

    def __init__(self, policy: Policy) -> None:
        self.policy, self.traits = policy, AgentTraits(observe=policy.observe, compiled=True)

    def new_mind(self, view: View, rng: np.random.Generator) -> Leanings:
        policy, seen = self.policy, np.zeros_like(view.observation)  # no situation's features are all zero
        scores, odds = np.zeros((2, len(seen)))
        visits = int(policy.dwell), float(policy.dwell_growth)
        return Leanings(policy.shared_network(), seen, scores, odds, np.zeros(1), stream(rng), *visits)

    def restrict(self, mind: Leanings, observation: np.ndarray, closed: np.ndarray) -> None:
        mind.seen[np.isneginf(mind.scores)] = 0  # so that they are scored again
        mind.seen[closed], mind.scores[closed], mind.odds[closed] = observation[closed], -np.inf, 0


def agent_for(policy: Policy) -> PolicyAgent | CompiledAgent:
    if policy.reads_counts:
        return Forecaster(policy)
    return SharedPolicyAgent(policy) if policy.direct is not None and policy.spread is None else PolicyAgent(policy)


def load_agent(text: str, world: World, options: Options) -> PolicyAgent | CompiledAgent:
    """The agent `rl:text`. The text is a path; or nothing or `observe=MODE`, for a policy that ships."""
    if not text or text.startswith("observe="):
        mode = check_choice("observe", text.removeprefix("observe=") or options.observe, FEATURES)
        mode = "experience" if mode == "grounded" else mode  # none ships for that
        return agent_for(read_policy(SHIPPED / f"{mode}.npz"))
    policy = read_policy(Path(text).expanduser())
    if policy.observe != options.observe:
        raise InputError(
            f"the policy {text} was trained on {policy.observe} observations, but this run gives {options.observe} "
            f"ones: set observe to {policy.observe} (--observe {policy.observe})"
        )
    if policy.situations not in (None, len(world.situations)):
        raise InputError(
            f"the policy {text} fits only worlds of {policy.situations:,} situations, and this one has "
            f"{len(world.situations):,}: a policy from `wampimuk train` fits any"
        )
    return agent_for(policy)
