"""How a learner does when it must point to one of several objects."""

import numpy as np

from wampimuk.agents.learners.choice import Rule, chain, chance, weigh_up
from wampimuk.base.compiled import compiled
from wampimuk.base.sampling import uniform
from wampimuk.envs.strengths import Strengths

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
    strengths = np.empty(alternatives)
    draws = 1 if alternatives == count else -(-_TESTS // len(tested))
    total = 0.0
    for word in tested:
        for _ in range(draws):
            strengths[0] = 0.0
            shown = 1
            left = count - 1
            k = last[word]
            while k >= 0:
                if table.objects[k] == referents[word]:
                    strengths[0] = table.values[k]
                else:
                    if uniform(rng) * left < alternatives - shown:
                        strengths[shown] = table.values[k]
                        shown += 1
                    left -= 1
                k = before[k]
            total += chance(strengths[0], alternatives, weigh_up(strengths[:shown], alternatives, rule), rule)
    return total / draws / len(tested)
