"""The online learner of Hidaka et al. (2017)."""

import numpy as np
from scipy.sparse import csr_array

from wampimuk.agents.agent import AgentTraits, View, Visit
from wampimuk.base.errors import check_number, check_whole
from wampimuk.theories.mixes.maximin_mix import solve


class Online:
    """Starts uniform, and after each batch of trials solves the programme on its estimate of P, over the words met.

    A batch is `batch` trials, or `growth` times the trials so far if that is more. A share `explore` of the trials
    stays uniform: without it, a situation that the programme drops is never tried again. The paper has neither.
    """

    traits = AgentTraits(observe="experience", wants_counts=True)

    def __init__(self, batch: int = 1000, growth: float = 0.1, explore: float = 0.1) -> None:
        self.batch = check_whole("batch", batch)
        self.growth = check_number("growth", growth, 0, 100)
        self.explore = check_number("explore", explore, 0, 1)

    def act(self, view: View) -> Visit:
        situations = len(view.observation)
        mix = np.full(situations, 1 / situations)
        if view.trials and situations > 1:
            estimate = estimate_world(view)
            estimate = estimate[np.flatnonzero(np.diff(estimate.indptr))]
            # Few words bind, so starting from the rarest keeps the programme small.
            rarest = np.argsort(estimate @ mix, kind="stable")[:situations]
            mix = self.explore * mix + (1 - self.explore) * solve(estimate, rarest, situations).mix
        return Visit(mix, max(self.batch, int(self.growth * view.trials)))


def estimate_world(view: View) -> csr_array:
    """P as the counts so far give it, with a row of zeros for each word not yet met."""
    counts = view.counts().astype(np.float64)
    counts.data /= np.repeat(counts.sum(axis=0), np.diff(counts.indptr))
    return csr_array(counts)
