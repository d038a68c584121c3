"""The planner for a learner that must get rid of rivals: it goes where the rivals that are left can be ruled out."""

import numpy as np

from wampimuk.agents.agent import AgentTraits, View, Visit
from wampimuk.agents.choosers.planner import PATIENCE, Planner
from wampimuk.base.compiled import compiled
from wampimuk.theories.pairs import Pairs, pair_row

KNOWS = "P, which objects are seen together, which words are known and the learner's candidates"

_FRUITLESS_VISITS = 16  # that a situation is allowed at least, before its score is halved


class PairPlanner(Planner):
    """As `Planner`, but a word's chance is the rate of its hardest pair that is still open.

    A pair is the harder the lower its rate in its best situation. If the learner's candidates are not `shown`, each
    word's open pair is guessed afresh for each visit, in proportion to how long it takes there.

    A rival can go without a word being learned, so it looks again once it expects so many `hearings` of those pairs.
    """

    traits = AgentTraits(observe="informed", knows=KNOWS)

    def __init__(self, pairs: Pairs, shown: bool, hearings: float) -> None:
        self.hearings = hearings
        self.patience = max(PATIENCE, _FRUITLESS_VISITS * hearings)
        self._pairs, self._peaks, self._shown = pairs, pairs.peaks(), shown
        # Each word's first pair is its hearing. A word that is not planned for has none.
        self._first = np.searchsorted(pairs.words, np.arange(len(pairs.home_start)))
        self._hardest = self._first[:-1].copy()
        hardest = pairs.slowest(self._peaks)
        self._hardest[pairs.words[hardest]] = hardest
        self._ladder = np.append(0, np.cumsum(self._peaks[self._hardest[pairs.words]] / self._peaks))

    def reset(self, rng: np.random.Generator) -> None:
        super().reset(rng)
        self._rng, self._until, self._known = rng, 0, 0

    def act(self, view: View) -> Visit:
        # A learner written in Python comes back after every dwell, and a survey costs thousands of trials.
        if view.trials >= self._until or view.known > self._known or view.closed is not None:
            self._visit, self._known = super().act(view), view.known
            self._until = view.trials + self._visit.trials
        return Visit(self._visit.choice, self._until - view.trials, until_change=True)

    def survey(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        sums, usual = np.zeros((2, len(view.observation))), self._hardest
        if not self._shown:
            rungs = self._ladder[self._first]
            usual = np.searchsorted(self._ladder, self._rng.uniform(rungs[:-1], rungs[1:]), "right") - 1
        _weigh(self._pairs, self._peaks, self._first, usual, view.lacking, *view.candidates(), sums)
        return sums[int(view.coverage == 1)], sums[0]


@compiled
def _weigh(
    pairs: Pairs,
    peaks: np.ndarray,
    first: np.ndarray,
    usual: np.ndarray,
    lacking: np.ndarray,
    words: np.ndarray,
    objects: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add up, in each situation, the rates of the lacking words' hardest open pairs, and those against their best.

    A word without candidates has its `usual` pair.
    """
    chosen, row = np.full(len(lacking), -1), np.empty(len(pairs.chances))
    waiting = np.zeros(len(lacking), np.bool_)  # on a companion, which only mutual exclusivity can take away
    for k in range(len(words)):
        word = words[k]
        low, high = first[word], first[word + 1]
        if low < high:
            chosen[word] = max(chosen[word], low)
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if pairs.rivals[middle] <= objects[k] else (low, middle)
            if pairs.rivals[low] == objects[k] and peaks[low] <= peaks[chosen[word]]:
                chosen[word] = low
            waiting[word] |= pairs.rivals[low] != objects[k] and objects[k] != word
    for word in range(len(lacking)):
        if lacking[word] and first[word] < first[word + 1] and not (waiting[word] and chosen[word] == first[word]):
            pair = usual[word] if chosen[word] < 0 else chosen[word]
            begin, end = pair_row(pairs, pair, row)
            for cell in range(begin, end):
                sums[0, pairs.situations[cell]] += row[cell]
                sums[1, pairs.situations[cell]] += row[cell] / peaks[pair]
