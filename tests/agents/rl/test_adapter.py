import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.vec_env import DummyVecEnv

import wampimuk

ID = "wampimuk/WordLearning-v0"


@pytest.mark.parametrize("extra", [{}, {"dwell_growth": 1.0, "observe": "informed"}])
def test_it_steps_as_stable_baselines3s_own_vector_of_single_environments(extra):
    options = {"world": "permuted:words=8,situations=3", "dwell": 4, "max_trials": 40, **extra}
    ours, theirs = wampimuk.to_sb3(gym.make_vec(ID, 4, **options)), DummyVecEnv([lambda: gym.make(ID, **options)] * 4)
    ours.seed(7)
    theirs.seed(7)
    assert np.array_equal(ours.reset(), theirs.reset())
    endings = set()
    for actions in np.random.default_rng(0).integers(3, size=(100, 4)):
        (*arrays, infos), (*expected, expected_infos) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(arrays, expected)
        np.testing.assert_equal(infos, expected_infos)
        endings |= {info["TimeLimit.truncated"] for info in infos if "terminal_observation" in info}
    assert endings == {True, False}


def test_a_single_environment_is_refused():
    with pytest.raises(wampimuk.InputError, match="make_vec"):
        wampimuk.to_sb3(gym.make(ID, world="zipf:words=5"))
