"""Every agent on fixed worlds, with the `fast` learner."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wampimuk import registry
from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_choice, check_whole
from wampimuk.base.progress import log, track
from wampimuk.base.storage import data_folder
from wampimuk.experiments.replications.leaderboard.report import write_report
from wampimuk.experiments.replications.leaderboard.standings import Standings, make_agents, measure
from wampimuk.experiments.results.folders import claim, try_to_publish
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

VERSION = 1
"""Raise it whenever one of the worlds changes: figures compare only within a version."""

# Nothing that ships was tuned or trained on these seeds.
WORLDS = {
    "permuted": "permuted:words=1000,situations=100,seed=1001",
    "sunlike": "sunlike:words=3458,situations=1111,seed=1001",
    "creatures": "creatures:seed=0",
    "ade20k": "ade20k/scene_object.csv",
}
_VARIANTS = {"optimal": "optimal:minimise=median", "rl": "rl:observe=informed"}
AGENTS = tuple(spec for name in registry.AGENTS for spec in (name, _VARIANTS.get(name)) if spec)


@dataclass(frozen=True)
class Leaderboard:
    standings: list[Standings]  # one a world
    report: Path | None


def leaderboard(
    data: Path | None = None,
    out: Path | None = None,
    *,
    worlds: Sequence[str] = (),
    agents: Sequence[str] = (),
    observe: str = "experience",
    runs: int = 100,
    seed: int = 0,
    overwrite: bool = False,
) -> Leaderboard:
    """Run `agents` on `worlds`, by default all of each. `observe` is the mode of an agent that asks for none."""
    runs, seed = check_whole("runs", runs, 1, limits.RUNS), check_whole("seed", seed, 0)
    with claim(out, "a report", overwrite):
        options, specs = Options(observe=observe), list(dict.fromkeys(agents or AGENTS))
        loaded = _load([check_choice("world", name, WORLDS) for name in worlds], data_folder(data))
        # All are made first, so that a mistake in a name does not wait for the others' lifetimes.
        made = {name: {spec: make_agents(world, spec, options) for spec in specs} for name, world in loaded.items()}
        standings = []
        for name, world in loaded.items():
            entrants = track(made[name].items(), name, len(specs))
            standings.append(Standings(name, world, [measure(world, *each, options, runs, seed) for each in entrants]))
        return Leaderboard(
            standings, try_to_publish(out, lambda staged: write_report(staged, standings, VERSION, seed))
        )


def _load(asked: list[str], folder: Path) -> dict[str, World]:
    sources: dict[str, str | Path] = {name: WORLDS[name] for name in asked or WORLDS}
    if "ade20k" in sources:
        path = sources["ade20k"] = folder / WORLDS["ade20k"]
        if not path.exists():
            if asked:
                raise InputError(f"no such file: {path}: see `wampimuk data list`")
            log.warning("%s is absent, so ADE20K is left out: see `wampimuk data list`", path)
            del sources["ade20k"]
    return {name: load_world(source) for name, source in sources.items()}
