"""Whether a trained policy beats `passive`, and if it does not, whether any built-in blind agent does."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wampimuk.analysis import statistics
from wampimuk.analysis.reports.summaries import show_interval, show_trials

BLIND = ("scout", "curious")
_STAGES = (1, 5, 25)  # multiples of an evaluation's lifetimes


class Sample(NamedTuple):
    times: np.ndarray  # inf if censored
    limit: int

    def __str__(self) -> str:
        value, low, high = statistics.median(self.times)
        interval = f" ({show_interval(low, high, self.limit)})" if np.isfinite(low) else ""
        return show_trials(value, statistics.least_median(self.times, self.limit)) + interval

    def beats(self, other: "Sample") -> bool:
        """The medians' 95% intervals are apart, which is strict enough to be asked at every stage."""
        return bool(statistics.median(self.times).high < np.minimum(statistics.median(other.times).low, other.limit))


def verdict(sample: Callable[[str, int], Sample], runs: int) -> tuple[bool, str]:
    """`sample` gives so many lifetimes of an agent, of which "rl" is the policy. More are run in a close race."""

    def race(agent: str) -> tuple[Sample, Sample]:
        for stage in _STAGES:
            ours, passive = sample(agent, stage * runs), sample("passive", stage * runs)
            if ours.beats(passive) or passive.beats(ours):
                break
        return ours, passive

    def figures(ours: Sample, passive: Sample) -> str:
        return f"a median of {ours} trials against {passive}, over {len(ours.times):,} lifetimes"

    policy, passive = race("rl")
    if policy.beats(passive):
        return True, f"The policy beats passive: {figures(policy, passive)}."
    how = "is slower than" if passive.beats(policy) else "does not clearly beat"
    failure = f"The policy {how} passive: {figures(policy, passive)}."
    for agent in BLIND:
        ours, passive = race(agent)
        if ours.beats(passive):
            return False, f"{failure} But a blind agent can: {agent} takes {figures(ours, passive)}."
    return False, f"{failure} No built-in blind agent ({', '.join(BLIND)}) clearly beats it here."
