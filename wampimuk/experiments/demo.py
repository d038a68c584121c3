"""`demo`: the whole loop on two generated worlds, with one report."""

from pathlib import Path
from typing import Any

from wampimuk.analysis.report import write_report
from wampimuk.analysis.results import Results
from wampimuk.base.storage import check_free
from wampimuk.experiments.simulation import simulate
from wampimuk.experiments.stored import save_results
from wampimuk.experiments.training import train

_STUDIES: dict[str, dict[str, Any]] = {
    "creatures": {"learner": "crossmodal", "scene_size": 5, "coverage": 0.9, "observe": "informed"},
    "permuted": {"learner": "fast", "observe": "informed"},
}
_RUNS, _STEPS = 40, 20_000


def demo(out: Path, overwrite: bool = False) -> list[Results]:
    """Train a policy briefly in each world, set it beside three other agents, and write `out/report.html`."""
    check_free(out, overwrite)
    simulations = []
    for world, settings in _STUDIES.items():
        policy = out / "policies" / world
        trained = train(world, policy, steps=_STEPS, evaluations=0, overwrite=True, **settings)
        agents = {"passive": "passive", "optimal": "optimal", "online": "online", "rl": trained.agent}
        simulations.append(simulate(world, agents, runs=_RUNS, **settings))
        save_results(simulations[-1], out / world, overwrite=True)
    write_report(simulations, out)
    return simulations
