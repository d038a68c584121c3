"""`simulate`: many lifetimes for each of some agents."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Unpack

import numpy as np

from wampimuk import registry
from wampimuk.agents.agent import Chooser
from wampimuk.agents.choosers.by_theory import warn_of_purpose
from wampimuk.analysis.childhoods import Childhoods
from wampimuk.analysis.results import Results
from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_choice, check_whole
from wampimuk.base.inputs import check_input
from wampimuk.base.keywords import Choice, Jobs, LearnerSpec, Out, Overwrite, Seed, spelled_out
from wampimuk.base.specs import label, parameters
from wampimuk.engine.observer import Observer
from wampimuk.engine.sources.drawn import Drawn
from wampimuk.engine.sources.source import Checked, Source
from wampimuk.experiments.conformance.in_theory import check_theory
from wampimuk.experiments.results.folders import TABLES
from wampimuk.experiments.results.stored import describe_world, keeping, package_versions
from wampimuk.experiments.results.tables import MANIFEST
from wampimuk.experiments.simulate.first_guesses import FirstGuesses
from wampimuk.experiments.simulate.fixed_mixes import mix_tables, theory_settings
from wampimuk.experiments.simulate.floors import floor_settings
from wampimuk.experiments.simulate.gathering import gather
from wampimuk.experiments.simulate.gazes import Gazes
from wampimuk.experiments.simulate.job import ENGINES, Job
from wampimuk.experiments.simulate.observers import (
    Acquisitions,
    Curve,
    DrawnChoice,
    ForcedChoice,
    HeldOutChoice,
    Keeper,
)
from wampimuk.experiments.simulate.recording import Recorder, Recording
from wampimuk.experiments.simulate.streams import WORLD, stream
from wampimuk.experiments.simulate.yoking import check_partner, yoke
from wampimuk.experiments.talk.simulating import Simulating, asking_for_gold, open_corpus
from wampimuk.learners.choice import rule_of
from wampimuk.learners.crossmodal import Crossmodal
from wampimuk.learners.fast import Fast
from wampimuk.learners.interface import learner_traits
from wampimuk.learners.learnable import check_learnable, check_luck, theory_of, uncounted
from wampimuk.learners.scene_size import with_scene_size
from wampimuk.worlds.loading import load_world

RUNS = 100
_REGION_RUNS = 20  # a learner that sees regions costs more, and its lifetimes differ less
_REGION_COVERAGE = 0.5  # some of its words never pass
Agents = Annotated[Any, "An agent, as name[:key=value,...] or module:Class. Default: passive."]
_CURVE_WORDS = 10**7  # past this many words times runs, a curve costs more than all else
_CURVE_RUNS = 10**4  # and so it does past this many runs
_CURVE_TRIALS = 100_000  # a generous max_trials is often only a safeguard, so the curve alone follows it no further


@spelled_out()
def simulate(
    world: Any,
    agents: Agents = None,
    *,
    learner: LearnerSpec = "fast",
    runs: Annotated[int | None, f"Lifetimes for each agent. Default: {RUNS}, or {_REGION_RUNS} for prototype."] = None,
    seed: Seed = 0,
    trials: Annotated[float | None, "Run each lifetime for exactly this many trials."] = None,
    engine: Annotated[str, "auto (the quickest), kernel (play every trial) or env (step Gymnasium)."] = "auto",
    jobs: Jobs = 1,
    record: Annotated[bool, "Keep the tables trials, visits and acquisitions."] = False,
    acquisitions: Annotated[bool, "Keep only each word's trial, which needs no trial to be played."] = False,
    forced_choice: Annotated[int | str | None, "Measure accuracy over time among this many objects, or all."] = None,
    choice: Choice = None,
    observers: Mapping[str, Observer] | None = None,
    yoked: Annotated[Any, "A learner that gets each lifetime's trials too, without choosing them."] = None,
    replay: Annotated[Results | Childhoods | str | Path | None, "Give the learner the trials recorded here."] = None,
    out: Out = None,
    overwrite: Overwrite = False,
    **settings: Unpack[Simulating],
) -> Results:
    """Run lifetimes for each agent. Run i's result depends on `seed` and i alone.

    `world` is whatever `load_world` takes, a function from a NumPy generator to each run's world, or a `Source`. An
    agent or learner may be an object, and `agents` a list, or a dict by your own labels. `observers` are your own, by
    the names of the tables that they make. A replay gives the default agents, runs and options. With `gold`, `world` is
    a corpus, as for `lexicon`, and a lifetime is censored at the end of its `passes`.
    """
    if trials is not None:
        settings["max_trials"] = check_trials(trials, settings.get("max_trials"))
    world, settings = open_corpus(world, settings, trials is not None)
    recording = None if replay is None else Recording(replay)
    given = recording.settings(settings, world) if recording else settings
    pupil = registry.make_learner(learner)
    sees_regions = learner_traits(pupil).regions
    if sees_regions:
        given = {"coverage": _REGION_COVERAGE} | given
    runs, seed, jobs = check_running(runs, seed, jobs, recording, _REGION_RUNS if sees_regions else RUNS)
    check_choice("engine", engine, ENGINES)
    if yoked is not None:
        if recording or callable(world) or isinstance(world, Source):
            raise InputError("a yoked partner needs one world, and an agent that chooses in it: not a replay or corpus")
        engine = engine.replace("auto", "kernel")  # its lifetimes must be those that are recorded
    with keeping(out, overwrite) as keep_results:
        if isinstance(replay, str | Path):  # it was read before `out` was claimed
            check_input(Path(replay, MANIFEST))
        options, reading = registry.make_options(given)
        job = Job(None, None, pupil, options, seed, engine, fixed_length=trials is not None, inspected=pupil is learner)
        check_theory(job.learner)
        if callable(world) and not isinstance(world, Source) and (recording or record or acquisitions):
            raise InputError("a new world for each run cannot be recorded or replayed, nor its acquisitions kept")
        if isinstance(world, Source):
            source, described, plans = _from_source(job, world, given, agents, recording)
        else:
            job = _placed(job, world, reading, given.get("scene_size"), yoked)
            source, described, plans = _in_world(job, agents, recording, runs)
        mixes = {name: plan.mix for name, plan in plans.items() if plan.mix is not None}
        fixed = mix_tables({name: (plans[name].job, mix) for name, mix in mixes.items()})
        about = describe_learner(learner, job.learner, recording)
        watch = make_observers(
            source, job.learner, runs * len(plans), record, acquisitions, forced_choice, choice, observers
        )
        job = next(iter(plans.values())).job  # all have the same world and options
        if sees_regions and job.world and job.world.grounding:
            watch["keepers"].append(Gazes(job.world))
        predicted = theory_settings(job, mixes, runs)
        if yoked is not None:
            check_partner(yoked, job)
        watch |= _reach(job, len(watch["observers"]) > 1, source, runs)
        tables, engines = gather({name: replace(plan.job, **watch) for name, plan in plans.items()}, source, runs, jobs)
        stored = {
            "world": described | {"reading": reading},
            "agents": {name: plan.about | {"engine": engines[name]} for name, plan in plans.items()},
            **about,
            "runs": runs,
            "measured_runs": watch["observed"],
            "seed": seed,
            "options": job.options.plain() | {"max_trials": job.limit},
            "versions": package_versions(),
            **({"trials": job.limit} if job.fixed_length else {}),
        }
        tests = watch["observers"].get("forced_choice")
        if tests:
            stored |= {"forced_choice": tests.alternatives, "choice": tests.rule.temperature, "lapse": tests.rule.lapse}
        stored |= predicted
        if yoked is not None:
            chosen = {name: plan.job.agent for name, plan in plans.items()}
            tables["yoked"] = yoke(
                partial(simulate, runs=runs, seed=seed, jobs=jobs), job, chosen, yoked, tables["runs"]
            )
            stored["yoked"] = label(yoked)
        results = Results(stored, tables | fixed)
        results.settings |= floor_settings(job, results)
        keep_results(results)
    return results


def check_trials(trials: Any, max_trials: Any) -> int:
    if max_trials is not None:
        raise InputError("give trials or max_trials, not both: trials runs for exactly that long")
    return check_whole("trials", trials, 1, limits.TRIALS)


def check_running(runs: Any, seed: Any, jobs: Any, recording: Recording | None, default: int) -> tuple[int, int, int]:
    if runs is None:
        runs = recording.recorded["runs"] if recording else default
    return check_whole("runs", runs, 1, limits.RUNS), check_whole("seed", seed, 0), check_whole("jobs", jobs, 1, 1024)


class _Plan(NamedTuple):
    """One agent's part."""

    job: Job
    about: dict[str, Any]
    mix: np.ndarray | None = None  # if it keeps one mix in one world


_Setup = tuple[Source, dict[str, Any], dict[str, _Plan]]  # the trials' source, its description, and the agents


def _from_source(job: Job, given: Source, settings: Any, agents: Any, recording: Recording | None) -> _Setup:
    named = {name for name, value in settings.items() if value is not None}
    unused = list(named - {"coverage", "max_trials"})
    if agents is not None:
        unused.append("agent")
    if unused or recording:
        raise InputError(f"a source gives its own trials, so it takes no {unused[0] if unused else 'replay'}")
    if learner_traits(job.learner).regions:
        raise InputError("a learner that sees regions needs a world with images, and not a source or a corpus")
    source = Checked(given)
    about = {"spec": "none", "knows": "nothing: it has no choice"}
    sizes = {"words": source.gold.names, "situations": len(source.situations)}
    described = {"name": label(given), "generated": False, "sha256": None, **sizes, **source.about}
    return source, described, {"none": _Plan(replace(job, source=source), about)}


def _placed(job: Job, given: Any, reading: Any, scene_size: int | None, partner: Any) -> Job:
    """The job with its world, and with scenes that suit both its learner and any yoked partner."""
    renew = registry.loaded(given, reading) if callable(given) else None
    with asking_for_gold(given):
        world = renew(stream(job.seed, 0, WORLD)) if renew else load_world(given, **reading)
    learners = [job.learner] if partner is None else [job.learner, registry.make_learner(partner)]
    options = with_scene_size(job.options, scene_size, world, learners)
    if scene_size is None and not world.grounding:  # looks can tell a word from its companion
        for learner in learners:
            check_luck(learner, world, options, refuse=True)
    return replace(job, world=world, renew=renew, options=options)


def _in_world(job: Job, agents: Any, recording: Recording | None, runs: int) -> _Setup:
    world, options = job.world, job.options
    renew = job.renew
    assert world
    if (
        recording
        and not job.fixed_length
        and options.max_trials == replace(options, max_trials=None).trial_limit(world)
    ):
        options = replace(options, max_trials=None)  # it was not given
    check_learnable(job.learner, world, options)
    job = replace(job, options=options)
    plans = {}
    for name, spec in name_agents(agents, recording).items():
        if recording:
            yoked = replace(job, source=recording.source(name, runs, world, options), learner_stream=recording.stream)
            plans[name] = _Plan(yoked, _describe_agent(spec, "nothing: it is yoked"))
            continue
        agent = registry.make_agent(spec, world, options, job.learner)
        warn_of_purpose(name, agent, options)
        chooser = Chooser(agent, options)
        about = _describe_agent(spec, registry.knows(spec, chooser))
        mix = None if renew else chooser.traits.mix
        plans[name] = _Plan(replace(job, agent=spec if renew else agent), about, mix)
    described = describe_world(world) | ({"name": f"worlds like {world.name}"} if renew else {})
    if options.learnable:
        described["learnable"] = len(world.words) - len(uncounted(job.learner, world, options))
    return Drawn(world, options), described, plans


def _reach(job: Job, asked: bool, source: Source, runs: int) -> dict[str, int]:
    """How many runs are observed, and how far. Only the curve, which nobody asked for, is cut short."""
    if asked or job.fixed_length:
        return {"observed": runs, "horizon": job.options.max_trials or 0}
    affordable = min(_CURVE_RUNS, max(_CURVE_WORDS // len(source.gold.words), 10))
    return {"observed": min(runs, affordable), "horizon": min(job.options.max_trials or 0, _CURVE_TRIALS)}


def make_observers(
    source: Source,
    learner: Any,
    lifetimes: int,
    record: bool = False,
    acquisitions: bool = False,
    forced_choice: int | str | None = None,
    choice: Any = None,
    own: Mapping[str, Observer] | None = None,
) -> dict[str, Any]:
    """A job's `keepers` and `observers`."""
    keepers: list[Keeper] = []
    if record:
        keepers.append(Recorder())
    if record or acquisitions:
        keepers.append(Acquisitions(len(source.gold.words), lifetimes))
    if isinstance(learner, Crossmodal):
        keepers.append(FirstGuesses())
    observers: dict[str, Observer] = {"curves": Curve()}
    if forced_choice is not None:
        tests = ForcedChoice(forced_choice, len(source.gold.objects), rule_of(learner, choice=choice))
        if learner_traits(learner).regions:
            observers["forced_choice"] = HeldOutChoice(tests)
        else:
            observers["forced_choice"] = DrawnChoice(tests) if tests.rule.temperature else tests
    elif choice is not None:
        raise InputError("choice says how the learner picks at a test, so it needs forced_choice")
    if not isinstance(own, Mapping | None):
        raise InputError("observers must be a dict from the names of tables to observers")
    for name, observer in (own or {}).items():
        if not isinstance(observer, Observer) or name in (*TABLES, "summary") or not str(name).isidentifier():
            raise InputError(f"{name!r} must be an Observer, under a plain name that no built-in table has")
        observers[name] = observer
    return {"keepers": keepers, "observers": observers}


def describe_learner(spec: Any, learner: Any, recording: Recording | None) -> dict[str, Any]:
    """Its part of the settings. Call it before the learner has lived."""
    name = "fast" if type(learner) is Fast else label(spec)
    theory = theory_of(learner)
    declared = {
        "ideal": bool(theory and theory.one_hearing_suffices),
        "deterministic": bool(learner_traits(learner).deterministic),
    }
    if learner_traits(learner).regions:
        declared["regions"] = True
    replayed = recording.describe() if recording else {}
    return {"learner": name, **_parameters("learner_parameters", spec), **declared, **replayed}


def _describe_agent(spec: Any, knows: str) -> dict[str, Any]:
    return {"spec": label(spec), **_parameters("parameters", spec), "knows": knows}


def _parameters(key: str, spec: Any) -> dict[str, Any]:
    """A name carries its own parameters, and an object does not."""
    return {} if isinstance(spec, str | type) else {key: parameters(spec)}


def name_agents(agents: Any, recording: Recording | None) -> dict[str, Any]:
    if agents is None:
        agents = list(recording.recorded["agents"]) if recording else "passive"
    if isinstance(agents, Mapping):
        pairs = [(str(name), spec) for name, spec in agents.items()]
    else:
        listed = agents if isinstance(agents, Iterable) and not isinstance(agents, str) else [agents]
        pairs = [(label(spec), spec) for spec in listed]
    names = [name for name, _ in pairs]
    if not names:
        raise InputError("name at least one agent")
    twice = [name for name in names if names.count(name) > 1]
    if twice:
        raise InputError(f"the agent {twice[0]!r} is given twice")
    return dict(pairs)
