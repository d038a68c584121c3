"""`demo`: some small studies on generated worlds, with one page that opens with their findings."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from wampimuk.analysis.reports.demonstration import write_demo
from wampimuk.analysis.results import Results
from wampimuk.experiments.results.several import side_by_side
from wampimuk.experiments.simulate.simulation import simulate

_RUNS = 40
_CREATURES = {"world": "creatures:projector=ridge", "scene_size": 5, "coverage": 0.9}  # ridge needs no torch
_STUDIES: Mapping[str, Mapping[str, Any]] = {
    "creatures": {
        **_CREATURES,
        "learner": "crossmodal",
        "agents": ["passive", "optimal", "online", "rl"],
        "observe": "informed",
    },
    "permuted": {"world": "permuted", "agents": ["passive", "optimal", "rl"], "observe": "informed"},
    "sunlike": {"world": "sunlike", "agents": ["passive", "optimal", "natural"]},
    "rooms": {
        "world": "rooms:seed=0",
        "scenes": "whole",
        "agents": ["passive", "optimal"],
        "learner": "eliminative",
        "learnable": True,
    },
    "growing": {**_CREATURES, "learner": "crossmodal:retrain=true"},
}


def demo(out: Path, overwrite: bool = False) -> dict[str, Results]:
    """Each study is also stored in a subfolder of its name."""
    makers = {name: partial(simulate, runs=_RUNS, **settings) for name, settings in _STUDIES.items()}
    return dict(zip(makers, list(side_by_side(makers, out, overwrite, write_demo)), strict=True))
