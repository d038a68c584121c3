"""`train`: PPO for a policy that chooses situations, judged against the baselines as it goes."""

import copy
import math
import shutil
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

import wampimuk
from wampimuk import registry
from wampimuk.agents.choosers.by_theory import warn_of_purpose
from wampimuk.agents.rl.agent import agent_for
from wampimuk.agents.rl.policy import FILE_NAME, read_policy, write_policy
from wampimuk.analysis import statistics
from wampimuk.analysis.reports.summaries import show_trials
from wampimuk.analysis.result import REPORT
from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_fraction, check_number, check_whole
from wampimuk.base.keywords import Overwrite, Seed, spelled_out
from wampimuk.base.progress import log, progress, track
from wampimuk.base.specs import parameters
from wampimuk.base.storage import atomic, load_arrays, save_arrays
from wampimuk.envs.gym.vector import WordLearningVectorEnv
from wampimuk.experiments.results.folders import CHECKPOINT, REPLACEMENT, Draw, add_report, claim, holds, try_to_publish
from wampimuk.experiments.results.identity import same_world
from wampimuk.experiments.results.swapping import replacing, settle
from wampimuk.experiments.simulate.engine_choice import run_job
from wampimuk.experiments.simulate.floors import floor_for
from wampimuk.experiments.simulate.job import Job
from wampimuk.experiments.train.report import write_report
from wampimuk.experiments.train.setting import has_bare_families, make_setting
from wampimuk.experiments.train.verdict import Sample, verdict
from wampimuk.experiments.train.worlds import TrainingWorlds, as_families
from wampimuk.worlds.options import Options, Settings

_CHECKPOINT_VERSION = 3
_UPDATES_A_CHECKPOINT = 10
_PATIENCE = 10  # an evaluation censors the policy at this many times the median of `optimal`
_LAST_PATIENCE = 3  # and the verdict at this many times that of `passive`


class _Evaluation(NamedTuple):
    """One agent's learning times in one world, at one point of the training."""

    world: str
    agent: str  # the policy is "rl"
    steps: int  # 0 for a baseline
    median: float
    median_low: float
    median_high: float
    censored: int
    max_trials: int
    least_median: int  # what the median exceeds, where too many lifetimes are censored to give it

    def show_median(self) -> str:
        return show_trials(self.median, self.least_median)


@dataclass(frozen=True, eq=False)
class Training:
    """What `train` made."""

    policy: Path
    steps: int
    evaluations: pd.DataFrame  # a row for each `_Evaluation`
    report: Path | None
    beats_passive: dict[str, bool] = field(default_factory=dict)  # by world, if the final policy was judged
    verdicts: dict[str, str] = field(default_factory=dict)  # the same in words, with the figures
    observe: str = "experience"  # what the policy must be shown
    task: str | None = None  # the id of the task that it was trained on

    @property
    def agent(self) -> str:
        """The policy, as `simulate` takes it."""
        return f"rl:{self.policy}"


@spelled_out(**registry.TRAINING_DEFAULTS)
def train(
    world: Any = None,
    out: str | Path = "policy",
    *,
    steps: Annotated[float, "Visits to learn from, rounded up to a multiple of 2,048."] = 200_000,
    seed: Seed = 0,
    learner: Annotated[Any, "A learner, as name[:key=value,...] or module:Class. Default: fast, or the task's."] = None,
    gamma: Annotated[float, "PPO's discount for each visit."] = 0.5,
    learning_rate: Annotated[float, "Adam's learning rate."] = 0.01,
    evaluations: Annotated[int, "How many times to judge the policy on the way. With 0 there is no report."] = 10,
    runs: Annotated[int, "Lifetimes in each evaluation."] = 20,
    resume: Annotated[bool, "Carry on from the folder's checkpoint, up to the given steps in all."] = False,
    overwrite: Overwrite = False,
    **settings: Unpack[Settings],
) -> Training:
    """Train a policy that runs on any number of situations, and keep it in `out` with its checkpoint and report.

    `world` is a task's id; or whatever `WordLearning-v0` takes, with the same default; or a list of those worlds.
    In a family, such as `permuted:seed=fresh`, the policy is judged on the world of that name without the seed, which
    training never meets. A seed gives one policy, interrupted or not.
    """
    from wampimuk.agents.rl.conversion import convert  # torch is slow to load, and `--help` needs none
    from wampimuk.agents.rl.trainer import COPIES, UPDATE, Trainer

    out = Path(out).expanduser()
    updates = math.ceil(check_whole("steps", steps, 1, limits.TRIALS) / UPDATE)
    seed = check_whole("seed", seed, 0)
    runs = check_whole("runs", runs, 1, limits.RUNS)
    evaluations = min(check_whole("evaluations", evaluations, 0), updates)
    gamma = check_number("gamma", gamma, 0, 1)
    learning_rate = check_fraction("learning_rate", learning_rate)
    if resume and holds(out) != "training":
        raise InputError(f"there is no checkpoint in {out} to resume from")
    with claim(out, "training", overwrite or resume):
        home = _home(out, resume)
        earlier = load_arrays(home / CHECKPOINT, "checkpoint", _CHECKPOINT_VERSION)[1] if resume else None
        worlds, made_learner, learner_name, options, scaled, task = make_setting(
            world, learner, dict(settings), earlier
        )
        recipe = {
            "worlds": worlds.names,
            "learner": learner_name,
            "seed": seed,
            "gamma": gamma,
            "learning_rate": learning_rate,
            **options.plain(),
            "world_hashes": [each.digest for each in worlds.examples],
        }
        # A name carries its parameters, and an object does not. They are read now, as training may change them.
        own = {} if isinstance(learner, str | type | None) else parameters(learner)
        envs = WordLearningVectorEnv(COPIES, worlds.source, made_learner, options, scaled=scaled)
        trainer = Trainer(envs, seed, gamma, learning_rate)
        rows = _resume(trainer, home, recipe, worlds, own) if resume else []
        judge = _Judge(worlds, copy.deepcopy(made_learner), options, runs, rows)
        # Closest together at the start, where the policy changes most.
        judged_at = {max(k, math.ceil(updates * k**2 / evaluations**2)) for k in range(1, evaluations + 1)}

        with progress("training", updates * UPDATE) as advance:
            advance(trainer.steps)
            for update in range(trainer.steps // UPDATE + 1, updates + 1):
                trainer.update()
                advance(UPDATE)
                if update in judged_at or update == updates or update % _UPDATES_A_CHECKPOINT == 0:
                    policy = convert(trainer.model, {"algorithm": "PPO", **recipe})
                    if update in judged_at:
                        judge.evaluate(agent_for(policy), trainer.steps)
                    arrays, state = trainer.state()
                    stored: dict[str, Any] = {"recipe": recipe, "state": state, "evaluations": rows, "learner": own}
                    stored["hashed"] = "inputs"
                    stored["release"] = wampimuk.__version__
                    stored["bare_families"] = earlier is not None and has_bare_families(earlier)
                    with replacing(home) as staged:  # any report goes, as it describes an earlier policy
                        write_policy(policy, staged / FILE_NAME)
                        save_arrays(staged / CHECKPOINT, "checkpoint", _CHECKPOINT_VERSION, arrays, stored)
        table = pd.DataFrame(rows, columns=_Evaluation._fields)
        made = partial(Training, out / FILE_NAME, trainer.steps, table, observe=options.observe, task=task)
        if trainer.steps not in table["steps"].to_list():
            return made(_finish(out, home, None))
        final = agent_for(read_policy(home / FILE_NAME))
        names = list(worlds.judged)
        beats = {}
        verdicts = {}
        for name in track(names, "judging", len(names), True):
            beats[name], verdicts[name] = judge.conclude(name, final)
        fresh = dict(zip(names, worlds.fresh, strict=True))
        floors = {name: floor_for(Job(worlds.judged[name], None, made_learner, options, seed)) for name in names}
        draw = partial(write_report, evaluations=table, recipe=recipe, fresh=fresh, verdicts=verdicts, floors=floors)
        return made(_finish(out, home, draw), beats, verdicts)


def _home(out: Path, resume: bool) -> Path:
    """Where the checkpoints go. A training that replaces another is kept aside until it is finished."""
    aside = out / REPLACEMENT
    if resume:
        settle(aside)
        return aside if holds(aside) else out
    shutil.rmtree(aside, ignore_errors=True)
    return aside if holds(out) else out


def _finish(out: Path, home: Path, draw: Draw | None) -> Path | None:
    """Put the policy and its checkpoint in `out`, with any report. Return the report's page."""
    if home == out:
        return try_to_publish(out, draw) if draw else None
    with replacing(out) as staged:
        for name in (FILE_NAME, CHECKPOINT):
            with atomic(staged / name) as path:
                shutil.copyfile(home / name, path)
        if draw:
            add_report(staged, out, draw)
    shutil.rmtree(home)
    return out / REPORT if (out / REPORT).exists() else None


def _resume(trainer: Any, out: Path, recipe: dict[str, Any], worlds: TrainingWorlds, own: dict[str, Any]) -> list[Any]:
    """Restore the trainer, and return the evaluations so far."""
    arrays, stored = load_arrays(out / CHECKPOINT, "checkpoint", _CHECKPOINT_VERSION)
    refusal = f"cannot resume: the training in {out} had"
    if has_bare_families(stored) and as_families(stored["recipe"]["worlds"]) == recipe["worlds"]:
        stored["recipe"]["worlds"] = recipe["worlds"]
    for name, value in (Options().plain() | stored["recipe"]).items():  # an earlier release had fewer options
        if name != "world_hashes" and recipe[name] != value:
            raise InputError(f"{refusal} {name} {value}, not {recipe[name]}")
    for world, digest in zip(worlds.examples, stored["recipe"]["world_hashes"], strict=True):
        if not same_world(stored | {"name": world.name, "sha256": digest}, world):
            raise InputError(f"{refusal} another version of this world")
    if stored.get("learner", own) != own:
        raise InputError(f"{refusal} another learner called {recipe['learner']}: {stored['learner']}, not {own}")
    trainer.restore(arrays, stored["state"])
    if stored.get("release") == wampimuk.__version__:
        return [_Evaluation(*row) for row in stored["evaluations"]]
    log.warning(
        "another release began this training: it goes on under this one's rules, "
        "and the baselines and the policy are judged afresh"
    )
    return []


class _Judge:
    """Adds to `rows` the medians of the policy and, the first time, of the baselines, on each held-out world."""

    def __init__(
        self, worlds: TrainingWorlds, learner: Any, options: Options, runs: int, rows: list[_Evaluation]
    ) -> None:
        self._worlds = worlds.judged
        self._learner = learner
        self._options = options
        self._runs = runs
        self._rows = rows

    def evaluate(self, policy: Any, steps: int) -> None:
        for name, world in self._worlds.items():
            if not self._baselines(name):
                adaptive = "planner" if self._options.observe == "informed" else "curious"
                for baseline in ("passive", "optimal", adaptive):
                    agent = registry.make_agent(baseline, world, self._options, self._learner)
                    warn_of_purpose(baseline, agent, self._options)
                    self._add_row(name, baseline, agent, 0, self._options)
            row = self._add_row(name, "rl", policy, steps, self._censored_at(name, "optimal", _PATIENCE))
            others = ", ".join(f"{each.agent} {each.show_median()}" for each in self._baselines(name).values())
            log.info(f"{steps:,} steps: median {row.show_median()} trials on {name} ({others})")

    def conclude(self, name: str, policy: Any) -> tuple[bool, str]:
        """The verdict in one world, from lifetimes that no evaluation has seen."""
        world = self._worlds[name]
        options = self._censored_at(name, "passive", _LAST_PATIENCE)

        @cache
        def sample(spec: str, runs: int) -> Sample:
            agent = registry.make_agent(policy if spec == "rl" else spec, world, self._options, self._learner)
            return self._sample(name, agent, options, seed=1, runs=runs)

        return verdict(sample, self._runs)

    def _baselines(self, world: str) -> dict[str, _Evaluation]:
        return {row.agent: row for row in self._rows if row.world == world and row.agent != "rl"}

    def _censored_at(self, world: str, baseline: str, medians: int) -> Options:
        """The options that stop a lifetime at so many times a baseline's median."""
        median = self._baselines(world)[baseline].median
        limit = min(medians * median, self._options.trial_limit(self._worlds[world]))
        return replace(self._options, max_trials=int(limit))

    def _sample(self, world: str, agent: Any, options: Options, seed: int, runs: int) -> Sample:
        outcomes = run_job(Job(self._worlds[world], agent, self._learner, options, seed), range(runs))
        times = np.array([np.inf if each.censored else each.trials for each in outcomes])
        return Sample(times, options.trial_limit(self._worlds[world]))

    def _add_row(self, world: str, name: str, agent: Any, steps: int, options: Options) -> _Evaluation:
        times, limit = self._sample(world, agent, options, seed=0, runs=self._runs)
        median, low, high = statistics.median(times)
        censored = int(np.isinf(times).sum())
        least = statistics.least_median(times, limit)
        row = _Evaluation(world, name, steps, median, low, high, censored, limit, least)
        self._rows.append(row)
        return row
