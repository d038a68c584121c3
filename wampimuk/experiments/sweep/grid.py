"""`sweep`: simulate a grid of settings, keeping each cell as it finishes."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated, Any

import wampimuk
from wampimuk import registry
from wampimuk.agents.rl.policy import FILE_NAME
from wampimuk.base.errors import InputError, check_whole
from wampimuk.base.keywords import Jobs, Overwrite, options_of, spelled_out
from wampimuk.base.ownership import file_hash
from wampimuk.base.progress import log, progress, track
from wampimuk.engine.sources.drawn import Drawn
from wampimuk.experiments.results.folders import claim, holds, try_to_publish
from wampimuk.experiments.results.identity import EVIDENCE, describe_world, same_world
from wampimuk.experiments.results.stored import load_cell, package_versions
from wampimuk.experiments.simulate.simulation import make_observers, simulate
from wampimuk.experiments.sweep.cells import as_text
from wampimuk.experiments.sweep.folder import SweepFolder
from wampimuk.experiments.sweep.results import Sweep
from wampimuk.experiments.sweep.study import (
    KEEPING,
    OPTIONS,
    PASSED,
    READING,
    Study,
    expand,
    first_change,
    part,
    read_study,
)
from wampimuk.experiments.sweep.workers import Task, check_scheduler, find_modules_in, run_tasks
from wampimuk.learners.learnable import check_learnable
from wampimuk.learners.scene_size import with_scene_size
from wampimuk.worlds.loading import is_generator, load_world
from wampimuk.worlds.world import World


@spelled_out(part(options_of(simulate), ("runs", "seed", "engine", "trials", *OPTIONS, *READING)))
def sweep(
    study: str | Path | None = None,
    *,
    out: Annotated[str | Path | None, "A folder for the cells and the report. Default: the study's name."] = None,
    jobs: Jobs = 1,
    scheduler: Annotated[str | None, "The address of a Dask scheduler to run on instead."] = None,
    overwrite: Overwrite = False,
    **settings: str | float | Path | World | Iterable[str | float | Path | World] | None,
) -> Sweep:
    """Simulate every combination of a study's settings. Calling it again resumes the cells that are unfinished.

    `study` is a TOML file, which docs/sweeps.md describes. `settings` replace its own: `world`, `agent`, `learner`,
    the options below, and placeholders under any name. A list is swept.
    """
    jobs = check_whole("jobs", jobs, 1, 1024)
    if scheduler is not None and jobs > 1:
        raise InputError("give --jobs or --scheduler, not both: a cluster runs as many cells as it has threads")
    plan = read_study(None if study is None else Path(study), settings)
    if out is None and (study is None or not Path(study).suffix):
        raise InputError("say which folder the sweep goes in (--out)")
    folder = Path(out) if out is not None else Path(study or "").with_suffix("")
    with claim(folder, "a sweep", overwrite or holds(folder) == "a sweep"):
        place = SweepFolder(folder)
        old = None if overwrite else place.reopen(plan.settings)
        finished = {number for number, cell in enumerate(old["cells"]) if place.has(cell)} if old else set()
        if old:
            _check_release(folder, old, len(finished))
            if change := first_change(old["study"], plan.settings):
                raise _mixing(folder, change)

        cells = old["cells"] if old else expand(plan)
        worlds = _load_worlds(plan, cells)
        tasks = [_task(number, cell["values"], plan) for number, cell in enumerate(cells)]
        inputs: dict[str, Any] = {
            "worlds": {key: describe_world(world) for key, world in worlds.items()},
            "files": _check_tasks(tasks, worlds),
        }
        tasks = [task for task in tasks if task.cell not in finished]
        if old:
            _check_unchanged(folder, old, worlds, inputs["files"])
        if tasks:
            check_scheduler(scheduler)
        if not old:
            place.start({"study": plan.settings, **inputs, "versions": package_versions()}, cells)
        elif tasks:
            place.carry_on()
        if finished:
            log.warning(f"{len(finished):,} of the {len(cells):,} cells are already in {folder}")

        # Backwards, because lists are mostly typed from small to large, and workers end together if the large go first.
        refused = _run(place, cells, tasks[::-1], worlds, jobs, scheduler)
        result = place.load()
        if place.replaces:
            if not result.missing:
                place.take_over(result)
        elif len(result.missing) < len(cells):
            try_to_publish(folder, result.write_report)
    if refused:
        first = min(refused)
        where = ", ".join(f"{key} {as_text(x)}" for key, x in part(cells[first]["values"], result.swept).items())
        kept = "; the earlier sweep is kept" if place.replaces else ""
        raise InputError(
            f"{len(refused):,} of the {len(cells):,} cells cannot run ({where or 'all'}): {refused[first]}{kept}"
        )
    return result


def _check_release(folder: Path, old: dict[str, Any], finished: int) -> None:
    """Releases differ in their rules and defaults, so only the one that began a sweep adds cells to it."""
    began = old["versions"]["wampimuk"]
    cells = len(old["cells"])
    if began == wampimuk.__version__:
        return
    cause = f"Wampimuk {began} began the sweep in {folder}, and this is {wampimuk.__version__}, whose rules may differ"
    advice = "To run every cell again, choose another place (--out), or replace that sweep (--overwrite)"
    if finished < cells:
        raise InputError(
            f"{cause}, so it adds no cells to it. {advice}. "
            f"Its {finished:,} finished cells of {cells:,} still open with `report` and `export`"
        )
    log.warning(f"{cause}: these are that release's numbers. {advice}")


def _mixing(folder: Path, change: str) -> InputError:
    return InputError(
        f"{folder} holds a different sweep: {change}. Choose another place (--out), or replace that one (--overwrite)"
    )


def _check_unchanged(folder: Path, old: dict[str, Any], worlds: dict[str, World], files: dict[str, str]) -> None:
    def evidence(key: str) -> Iterator[Any]:
        for cell in old["cells"]:
            with suppress(InputError):
                if _world_key(cell["values"]) == key and (results := load_cell(folder, cell, ("runs", *EVIDENCE))):
                    yield results.tables

    for key, world in worlds.items():
        if not same_world(old["worlds"][key], world, evidence(key)):
            raise _mixing(folder, f"the world {key} has changed")
    for name, digest in files.items():
        if digest != old["files"].get(name):
            raise _mixing(folder, f"the file behind {name} has changed")


def _world_key(values: dict[str, Any]) -> str:
    reading = ", ".join(f"{key} {as_text(value)}" for key, value in sorted(part(values, READING).items()))
    return f"{values['world']} ({reading})" if reading else values["world"]


def _load_worlds(study: Study, cells: Sequence[dict[str, Any]]) -> dict[str, World]:
    wanted = {_world_key(cell["values"]): cell["values"] for cell in cells}
    worlds = {}
    for key, values in wanted.items() if len(wanted) < 10 else track(wanted.items(), "worlds", len(wanted)):
        name = values["world"]
        source = name if is_generator(name) else study.homes["world"] / Path(name).expanduser()
        reading = part(values, READING)
        for beside in reading.keys() & {"images", "corpus"}:
            reading[beside] = str(study.homes["world"] / Path(reading[beside]).expanduser())
        worlds[key] = load_world(study.objects.get(name, source), **reading)
    return worlds


def _task(number: int, values: dict[str, Any], study: Study) -> Task:
    agent = values["agent"]
    name, _, rest = (each.strip() for each in agent.partition(":"))
    if name == "rl" and rest and not rest.startswith("observe="):
        agent = f"rl:{study.homes['agent'] / Path(rest).expanduser()}"
    arguments = part(values, PASSED) | {"runs": study.settings["runs"][0]}
    modules = [str(study.homes[key]) for key in ("agent", "learner")]
    return Task(number, _world_key(values), {"agents": {values["agent"]: agent}, **arguments}, modules)


def _check_tasks(tasks: Sequence[Task], worlds: dict[str, World]) -> dict[str, str]:
    """Meet most mistakes before any cell runs, and return a hash of each policy and each module of the user's."""
    files = {}
    seen = set()
    find_modules_in(tasks[0].modules)
    for task in tasks:
        world = worlds[task.world]
        options = registry.make_options(part(task.arguments, OPTIONS))[0]
        [(name, spec)] = task.arguments["agents"].items()
        learner = task.arguments["learner"]
        options = with_scene_size(options, task.arguments.get("scene_size"), world, [registry.make_learner(learner)])
        make_observers(Drawn(world, options), None, task.arguments["runs"], **part(task.arguments, KEEPING))
        if (spec, options) not in seen:  # in one world only: making an agent may mean solving the world's programme
            registry.make_agent(spec, world, options, registry.make_learner(learner))
            files[f"the agent {name}"] = _source(spec)
        if (learner, task.world, options) not in seen:
            made = registry.make_learner(learner)
            files[f"the learner {learner}"] = _source(learner)
            if options.max_trials is None and "trials" not in task.arguments:
                check_learnable(made, world, options)
        reward = task.arguments.get("reward", "")
        if registry.is_own_reward(reward):
            files[f"the reward {reward}"] = _source(reward)
        seen |= {(spec, options), (learner, task.world, options)}
    return {name: file_hash(path) for name, path in files.items() if path}


def _source(spec: str) -> Path | None:
    """The user's file behind `rl:PATH`, or behind `module:Class` once that has been imported."""
    name, _, rest = spec.partition(":")
    if name == "rl" and Path(rest).is_absolute():
        return Path(rest, FILE_NAME) if Path(rest).is_dir() else Path(rest)
    if name in (*registry.AGENTS, *registry.LEARNERS):
        return None
    source = getattr(sys.modules.get(name.removesuffix(".py").replace("/", ".").strip(".")), "__file__", None)
    return Path(source) if source else None


def _run(
    place: SweepFolder,
    cells: Sequence[dict[str, Any]],
    tasks: Sequence[Task],
    worlds: dict[str, World],
    jobs: int,
    scheduler: str | None,
) -> dict[int, InputError]:
    """Run and store the tasks, and return the cells that were refused."""
    noted: set[str] = set()
    refused = {}
    kept = len(cells) - len(tasks)

    def state() -> str:
        state = f"{kept:,} of the {len(cells):,} cells are kept in {place.folder}"
        if place.replaces:
            return f"{state} beside the earlier sweep, and the same command without --overwrite resumes the rest"
        return f"{state}, and the same command resumes the rest"

    try:
        with progress("cells", len(cells)) as advance, closing(run_tasks(tasks, worlds, jobs, scheduler)) as finished:
            advance(kept)
            for cell, results, notes in finished:
                for note in sorted(set(notes) - noted):
                    log.warning(note)
                noted.update(notes)
                if isinstance(results, InputError):
                    refused[cell] = results
                    continue
                theirs = results.settings["versions"]["wampimuk"]
                if theirs != wampimuk.__version__:
                    raise InputError(f"a worker has Wampimuk {theirs}, and this is {wampimuk.__version__}")
                place.keep(cells[cell], results)
                kept += 1
                advance(1)
    except KeyboardInterrupt:
        log.warning(f"stopped: {state()}")
        raise
    except OSError as error:
        cause = f"{error.strerror}: {error.filename}" if error.filename else error.strerror or error
        raise OSError(f"{cause}; {state()}") from error
    return refused
