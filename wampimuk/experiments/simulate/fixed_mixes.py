"""What is known of a fixed mix before any lifetime: whether it can finish, and the tables that theory gives."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from wampimuk.agents.agent import Chooser
from wampimuk.envs.learnable import check_visits, uncounted
from wampimuk.envs.options import words_needed
from wampimuk.envs.theory.pair_bounds import Bounds
from wampimuk.envs.theory.pairs import pair_load, pairs_of
from wampimuk.envs.worlds.identifiability import accompanied
from wampimuk.experiments.simulate.engines import Job
from wampimuk.experiments.simulate.gathering import stack

_SHARES = (0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99)
_DRAWN_LOAD = 0.02  # past this, the pairs of drawn scenes can take longer than the lifetimes that were asked for


def mix_tables(agents: Mapping[str, tuple[Job, Chooser]]) -> dict[str, pd.DataFrame]:
    """`mixes`, `marginals` and perhaps `pair_bounds`."""
    frames = {name: _tables(name, *each) for name, each in agents.items()}
    text, number = pd.Series(dtype=str), pd.Series(dtype=float)
    return {
        "mixes": pd.DataFrame({"agent": text, "situation": text, "share": number}),
        "marginals": pd.DataFrame({"agent": text, "word": text, "probability": number}),
    } | {
        table: stack({name: each[table] for name, each in frames.items() if table in each})
        for table in dict.fromkeys(table for each in frames.values() for table in each)
    }


def _tables(name: str, job: Job, chooser: Chooser) -> dict[str, pd.DataFrame]:
    world, options, mix = job.world, job.options, chooser.traits.mix
    assert world
    left_out = uncounted(job.learner, world, options)
    goal = words_needed(options.coverage, len(world.words) - len(left_out))
    marginals = pd.DataFrame({"word": world.words, "probability": chooser.marginal(world, goal, left_out)})
    if accrual := job.accrual:
        marginals["effective"] = accrual.chances
    if options.learnable:
        marginals["counted"] = ~marginals.index.isin(left_out)
    check_visits(name, mix, job.learner, world, options)
    tables = {"mixes": pd.DataFrame({"situation": world.situations, "share": mix}), "marginals": marginals}
    if options.asks:  # a word is then heard more or less often than it is the target
        del tables["marginals"]
    if job.eliminates and pair_load(world, options.scene_size) <= (1 if world.whole else _DRAWN_LOAD):
        hidden = accompanied(world, options)
        bounds = len(hidden) < len(world.words) and Bounds(pairs_of(world, options.scene_size, hidden), mix, goal)
        if bounds and bounds.reachable >= goal:
            lower, upper = np.array([bounds.trials(1 - share) for share in _SHARES]).T
            tables["pair_bounds"] = pd.DataFrame({"share": _SHARES, "lower": lower, "upper": upper})
    return tables
