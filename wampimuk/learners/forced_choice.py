"""How a learner does when it must point to one of several objects."""

import numpy as np

from wampimuk.base.compiled import compiled
from wampimuk.base.sampling import uniform
from wampimuk.learners.choice import Rule, chain, chance, weigh_up
from wampimuk.learners.strengths import Strengths

_TESTS = 2000  # the fewest that are drawn at a look, over all the words


def forced_choice(table: Strengths, referents: np.ndarray, alternatives: int, count: int) -> np.ndarray:
    """Each word's chance that its referent is the strongest of itself and `alternatives` - 1 random other objects.

    Ties are split. There are `count` objects. Words with a referent of -1, or past the last, are left out.
    """
    named = (table.words < len(referents)) & (table.values != 0)
    words = table.words[named]
    values = table.values[named]
    right = table.objects[named] == referents[words]
    own = np.zeros(len(referents))
    own[words[right]] = values[right]
    zeros = count - np.bincount(words, minlength=len(own))
    above = np.bincount(words[values > own[words]], minlength=len(own)) + np.where(own < 0, zeros, 0)
    level = np.bincount(words[values == own[words]], minlength=len(own)) + np.where(own == 0, zeros, 0)

    # within[m] is the chance that all the alternatives lie among m given objects. The strongest alternative is in the
    # referent's tied group if all lie in or under that group, but not all under it; each member has the same chance.
    sizes = np.arange(count, 0, -1)
    within = np.cumprod(np.append(1, np.maximum(sizes - alternatives, 0) / sizes))[::-1]
    above = above[referents >= 0]
    level = level[referents >= 0]
    return (within[count - above] - within[count - above - level]) / level * count / alternatives


@compiled
def drawn_choice(
    table: Strengths, referents: np.ndarray, alternatives: int, count: int, words: int, rule: Rule, rng: np.ndarray
) -> float:
    """The mean accuracy under any rule. The alternatives are drawn, so it is exact only where all are offered."""
    last, before = chain(table.words, words)
    tested = np.flatnonzero(referents >= 0)
    strengths = np.empty(alternatives)  # the referent's first
    rivals = np.empty(count)
    draws = 1 if alternatives == count else -(-_TESTS // len(tested))
    total = 0.0
    for word in tested:
        strengths[0] = 0.0
        rival_count = 0
        entry = last[word]
        while entry >= 0:
            if table.objects[entry] == referents[word]:
                strengths[0] = table.values[entry]
            elif table.values[entry] != 0:
                rivals[rival_count] = table.values[entry]
                rival_count += 1
            entry = before[entry]
        rivals[:rival_count].sort()  # so that the draws do not depend on how the learner keeps its table
        for _ in range(draws):
            shown = 1
            for k in range(rival_count):
                if uniform(rng) * (count - 1 - k) < alternatives - shown:
                    strengths[shown] = rivals[k]
                    shown += 1
            total += chance(strengths[0], alternatives, weigh_up(strengths[:shown], alternatives, rule), rule)
    return total / draws / len(tested)
