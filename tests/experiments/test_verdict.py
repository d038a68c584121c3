import numpy as np
import pytest

from wampimuk.experiments.train.verdict import Sample, verdict


def judged(**medians):
    """Lifetimes spread by 25% about these medians, or else 1,000, and censored at 3,000."""
    rng = np.random.default_rng(0)

    def sample(agent, runs):
        times = medians.get(agent, 1000) * rng.lognormal(0, 0.25, runs)
        return Sample(np.where(times > 3000, np.inf, times), 3000)

    return verdict(sample, 20)


def test_a_plain_win_takes_few_lifetimes_and_a_narrow_one_more():
    assert judged(rl=300)[0] and "over 20 lifetimes" in judged(rl=300)[1]
    assert judged(rl=910)[0] and "over 500 lifetimes" in judged(rl=910)[1]


@pytest.mark.parametrize(
    ("medians", "words"),
    [
        ({}, ["does not clearly beat", "No built-in blind agent"]),
        ({"rl": 1e5, "curious": 500}, ["is slower than", "a blind agent can: curious"]),
        ({"rl": 1e5, "passive": 1e5, "scout": 500}, ["does not clearly", "can: scout"]),
    ],
)
def test_a_failure_says_whether_another_blind_agent_can(medians, words):
    won, text = judged(**medians)
    assert not won and all(each in text for each in words)
