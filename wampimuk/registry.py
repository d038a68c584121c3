"""Joins names to classes: a new agent or learner is one file and one line here."""

import importlib
import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from wampimuk.base.errors import InputError, check_choice
from wampimuk.base.specs import build, parse_spec
from wampimuk.learners.cloning import construct, detach
from wampimuk.worlds.fresh import FreshWorlds
from wampimuk.worlds.loading import is_family, load_world
from wampimuk.worlds.options import Loading, Options, Settings
from wampimuk.worlds.world import World

if TYPE_CHECKING:
    from wampimuk.agents.agent import Agent, Chooser
    from wampimuk.envs.gym.asking import AskingEnv, AskingVectorEnv
    from wampimuk.envs.gym.environment import WordLearningEnv
    from wampimuk.envs.gym.tasks import Task, TaskEnv, TaskVectorEnv
    from wampimuk.envs.gym.vector import WordLearningVectorEnv
    from wampimuk.learners.interface import CompiledLearner, Learner


class AgentEntry(NamedTuple):
    maker: str  # module:name under wampimuk
    knows: str = ""  # what it is allowed to know, if that is not just its observations
    gets_world: bool = False  # only then is the maker handed the world
    gets_learner: bool = False  # and after it the options and the learner, whose theory it may use


AGENTS = {
    "passive": AgentEntry("agents.choosers.fixed:passive", "nothing", gets_world=True),
    "natural": AgentEntry("agents.choosers.fixed:natural", "the situations' shares", gets_world=True),
    "optimal": AgentEntry("agents.choosers.by_theory:optimal", "P", gets_world=True, gets_learner=True),
    "online": AgentEntry("agents.choosers.online:Online"),
    "planner": AgentEntry("agents.choosers.by_theory:planner", gets_world=True, gets_learner=True),
    "curious": AgentEntry("agents.choosers.curious:Curious"),
    "scout": AgentEntry("agents.choosers.scout:Scout"),
    "bandit": AgentEntry("agents.rl.bandit:Bandit", gets_learner=True),
    "rl": AgentEntry("agents.rl.agent:load_agent"),
}

LEARNERS = {
    "fast": "learners.fast:Fast",
    "eliminative": "learners.eliminative:Eliminative",
    "cooccurrence": "learners.cooccurrence:Cooccurrence",
    "uncertainty": "learners.uncertainty:Uncertainty",
    "fazly": "learners.fazly:Fazly",
    "propose-verify": "learners.propose_verify:ProposeVerify",
    "pursuit": "learners.pursuit:Pursuit",
    "referential": "learners.referential:Referential",
    "integrated": "learners.integrated:Integrated",
    "accumulator": "learners.accumulator:Accumulator",
    "crossmodal": "learners.crossmodal:Crossmodal",
    "shuffled": "learners.crossmodal:Shuffled",
    "prototype": "learners.prototype:Prototype",
}


ASKERS = {
    "uncertain": "agents.askers.pointers:Uncertain",
    "novel": "agents.askers.pointers:Novel",
    "teacher": "agents.askers.teacher:Teacher",
}

DEFAULT_WORLD = "sunlike:words=200,situations=8,largest=3000,seed=fresh"
"""Where `WordLearning-v0` and `train` go if they are given no world."""

TRAINING_DEFAULTS: dict[str, Any] = {"dwell": 10, "dwell_growth": 0.25, "reward": "progress"}
"""The options of `train`, and of `WordLearning-v0` in a family of worlds, where they differ from `simulate`'s."""


def make_agent(spec: Any, world: World, options: Options, learner: Any = None) -> "Agent":
    """An agent from `name[:key=value,...]` or `module:Class[:key=value,...]`; an object is taken as it is."""
    from wampimuk.agents.agent import Chooser

    if not isinstance(spec, str):
        agent = spec
    elif spec.partition(":")[0].strip() == "rl":  # what follows the colon is a path, and a policy must fit the world
        agent = _built_in(AGENTS["rl"].maker)(spec.partition(":")[2].strip(), world, options)
    elif is_own(spec, AGENTS):
        agent = _make_own("agent", spec)
    else:
        name, settings = parse_spec(spec)
        entry = AGENTS[check_choice("agent", name, AGENTS)]
        given: list[Any] = []
        if entry.gets_world:
            given.append(world)
        if entry.gets_learner:
            given += [options, learner]
        agent = build(name, _built_in(entry.maker), settings, *given)
    return Chooser(_check_methods("an agent", agent, "act"), options).agent


def knows(spec: Any, chooser: "Chooser") -> str:
    """What an agent is allowed to know, in words."""
    entry = AGENTS.get(spec.partition(":")[0].strip()) if isinstance(spec, str) else None
    return entry.knows if entry and entry.knows and not chooser.traits.knows else chooser.knows


def make_learner(spec: Any) -> "Learner | CompiledLearner":
    """A learner, named in the same ways as an agent. Besides its own options it takes `choice` and `lapse`."""
    from wampimuk.learners.interface import CompiledLearner

    learner = _check_methods("a learner", construct(*find_learner(spec)) if isinstance(spec, str) else spec, "reset")
    detach(learner)
    return learner if isinstance(learner, CompiledLearner) else _check_methods("a learner", learner, "learn")


def find_learner(spec: str) -> tuple[Callable[..., Any], dict[str, Any], str]:
    """The class that a spec names, the settings that it gives, and its name without those."""
    if is_own(spec, LEARNERS):
        module, _, rest = spec.partition(":")
        name, settings = parse_spec(rest)
        return find_own("learner", f"{module}:{name}"), settings, f"{module}:{name}"
    name, settings = parse_spec(spec)
    return _built_in(LEARNERS[check_choice("learner", name, LEARNERS)]), settings, name


def make_asker(spec: Any) -> Any:
    """An asker, named in the same ways; or "random", which stands for none."""
    if spec == "random":
        return spec
    from wampimuk.engine.asking.asker import Asker

    asker = spec
    if isinstance(spec, str) and is_own(spec, ASKERS):
        asker = _make_own("asker", spec)
    elif isinstance(spec, str):
        name, settings = parse_spec(spec)
        check_choice("asker", spec if name == "random" else name, ["random", *ASKERS])
        asker = build(name, _built_in(ASKERS[name]), settings)
    if not isinstance(asker := _check_methods("an asker", asker), Asker):
        raise InputError(f"{type(asker).__name__} is not an asker: it must be a subclass of wampimuk.Asker")
    asker.spec = spec if isinstance(spec, str) else asker.spec
    return asker


def make_reward(spec: Any) -> Any:
    """The function that `module:function` names. Anything else is left for `Options` to check."""
    if not is_own_reward(spec):
        return spec
    reward = find_own("reward", spec)
    try:
        inspect.signature(reward).bind(1, 0, 1)
    except (TypeError, ValueError):
        raise InputError(f"the reward {spec!r} must be a function of (trials, change_in_known, words)") from None
    return reward


def is_own_reward(spec: Any) -> bool:
    return isinstance(spec, str) and ":" in spec


def _built_in(maker: str) -> Callable[..., Any]:
    module, name = maker.split(":")
    return getattr(importlib.import_module(f"wampimuk.{module}"), name)


def is_own(spec: str, built_in: Any) -> bool:
    module, name, *_ = [*spec.split(":"), ""]
    return module not in built_in and name.isidentifier()


def _make_own(what: str, spec: str) -> Any:
    module_name, rest = spec.split(":", 1)
    name, settings = parse_spec(rest)
    return build(name, find_own(what, f"{module_name}:{name}"), settings)


def find_own(what: str, spec: str) -> Any:
    """Whatever `module:name` names, on Python's path or in the current folder."""
    module_name, name = (each.strip() for each in spec.split(":", 1))
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # an installed command, unlike `python`, does not look here
    try:
        module = importlib.import_module(module_name.removesuffix(".py").replace("/", ".").strip("."))
    except (ModuleNotFoundError, ValueError) as error:
        raise InputError(f"cannot load the {what} {spec!r}: {error}") from error
    if not hasattr(module, name):
        raise InputError(f"cannot load the {what} {spec!r}: {module_name} has no {name}")
    return getattr(module, name)


def _check_methods(what: str, made: Any, *methods: str) -> Any:
    if isinstance(made, type):
        made = made()
    for method in methods:
        if not callable(getattr(made, method, None)):
            raise InputError(f"{type(made).__name__} is not {what}: it has no method {method}")
    return made


def make_options(settings: Mapping[str, Any]) -> tuple[Options, dict[str, Any]]:
    """Split keyword arguments into the environment's options and those for reading a table.

    The default scene size depends on the world and the learner, so `with_scene_size` must follow.
    """
    settings = {key: value for key, value in settings.items() if key != "scene_size" or value is not None}
    names = [field.name for field in fields(Options)]
    for key in settings:
        check_choice("option", key, Settings.__annotations__)
    reading = {key: value for key, value in settings.items() if key not in names}
    reading |= {key: str(value) for key, value in reading.items() if isinstance(value, Path)}  # it is stored as JSON
    asker = make_asker(settings.get("asker", "random"))
    made = {"asker": asker, "reward": make_reward(settings.get("reward", Options.reward))}
    options = Options(**{key: value for key, value in settings.items() if key in names} | made)
    if asker != "random" and asker.teaches and (options.cue or options.follows < 1):
        raise InputError("a teacher names an object with no pointing, so it takes neither cue nor follows")
    return options, reading


def loaded(world: Any, reading: Mapping[str, Any]) -> Any:
    """The world; or, for a family's name or a function that makes worlds, a function that draws a loaded one."""
    if is_family(world):
        return FreshWorlds(world, reading)
    return partial(_load_made, world, reading) if callable(world) else load_world(world, **reading)


def _load_made(make: Callable[..., Any], reading: Mapping[str, Any], rng: Any) -> World:
    return load_world(make(rng), **reading)


def _parts(world: Any, learner: Any, settings: dict[str, Any]) -> tuple[Any, "Learner | CompiledLearner", Options]:
    from wampimuk.learners.learnable import check_luck
    from wampimuk.learners.scene_size import with_scene_size

    options, reading = make_options(TRAINING_DEFAULTS | settings if is_family(world) else settings)
    source = loaded(world, reading)
    learner = make_learner(learner)
    options = with_scene_size(options, settings.get("scene_size"), source, [learner])
    if settings.get("scene_size") is None and isinstance(source, World):
        check_luck(learner, source, options, refuse=False)  # an episode that is truncated is still of use
    return source, learner, options


def _is_scaled(scaled: Any, world: Any) -> bool:
    if scaled not in (True, False, None):
        raise InputError(f"scaled must be true or false, not {scaled!r}")
    return is_family(world) if scaled is None else bool(scaled)


def make_env(
    world: Any = DEFAULT_WORLD,
    learner: Any = "fast",
    render_mode: str | None = None,
    pad: int | None = None,
    scaled: bool | None = None,
    **settings: Any,
) -> "WordLearningEnv":
    """The entry point of `gym.make`."""
    from wampimuk.envs.gym.environment import WordLearningEnv

    return WordLearningEnv(*_parts(world, learner, settings), render_mode, pad, _is_scaled(scaled, world))


def make_vector_env(
    num_envs: int = 1,
    world: Any = DEFAULT_WORLD,
    learner: Any = "fast",
    render_mode: str | None = None,
    max_episode_steps: int | None = None,
    pad: int | None = None,
    scaled: bool | None = None,
    **settings: Any,
) -> "WordLearningVectorEnv":
    """The entry point of `gym.make_vec`."""
    from wampimuk.envs.gym.vector import WordLearningVectorEnv

    parts = _parts(world, learner, settings)
    return WordLearningVectorEnv(num_envs, *parts, render_mode, max_episode_steps, pad, _is_scaled(scaled, world))


def task_parts(task: "Task", **more: Any) -> tuple[Any, "Learner | CompiledLearner", Options]:
    """A task's world, learner and options."""
    return task.worlds, make_learner(task.learner), make_options({**task.settings, **more})[0]


def _fixed_task(task: "str | Task", settings: Mapping[str, Any]) -> tuple[Any, "Learner | CompiledLearner", Options]:
    from wampimuk.envs.gym.tasks import LADDER

    if settings:
        raise InputError(f"a task is scored as it stands, so it takes no {next(iter(settings))}: use WordLearning-v0")
    return task_parts(LADDER[check_choice("task", task, LADDER)] if isinstance(task, str) else task)


def make_task_env(
    task: "str | Task", render_mode: str | None = None, pad: int | None = None, **settings: Any
) -> "TaskEnv":
    from wampimuk.envs.gym.tasks import TaskEnv

    return TaskEnv(*_fixed_task(task, settings), render_mode, pad)


def make_task_vector_env(
    task: "str | Task",
    num_envs: int = 1,
    render_mode: str | None = None,
    max_episode_steps: int | None = None,
    pad: int | None = None,
    **settings: Any,
) -> "TaskVectorEnv":
    from wampimuk.envs.gym.tasks import TaskVectorEnv

    return TaskVectorEnv(num_envs, *_fixed_task(task, settings), render_mode, max_episode_steps, pad)


def _asking_parts(world: Any, learner: Any, agent: Any, settings: dict[str, Any]) -> tuple[Any, ...]:
    """The mix of situations, the world, the learner and the options."""
    from wampimuk.agents.agent import Chooser
    from wampimuk.learners.learnable import check_learnable
    from wampimuk.learners.scene_size import with_scene_size

    if unused := [key for key in ("dwell", "dwell_growth", "action", "observe", "asker") if key in settings]:
        raise InputError(f"in Asking-v0 a step is one trial, at which your agent points, so it takes no {unused[0]}")
    if callable(world):
        raise InputError("Asking-v0 takes one world, and not a function that makes them")
    loading = {key: settings.pop(key) for key in Loading.__annotations__ if key in settings}
    world = load_world(world, **loading)
    defaults = {"reward": "count", "learnable": world.whole}
    options = make_options(defaults | settings)[0]
    learner = make_learner(learner)
    options = with_scene_size(options, settings.get("scene_size"), world, [learner], points=True)
    check_learnable(learner, world, options)
    chooser = Chooser(make_agent(agent, world, options, learner), options)
    if chooser.traits.mix is None:
        raise InputError("in Asking-v0 the agent that chooses where must keep a fixed mix, as passive and natural do")
    chooser.marginal(world, 1)
    return chooser.traits.mix, world, learner, options


_ASKING_WORLD = "permuted:words=100,situations=10"


def _asking_normalisation(*given: Any) -> Any:
    """Only the environment as it comes has a score."""
    from wampimuk.envs.gym.tasks import ASKING, ASKING_NORMALISATION

    usual: tuple[Any, ...] = _ASKING_WORLD, ASKING.learner, "passive", {}
    return (
        ASKING_NORMALISATION if all(type(a) is type(b) and a == b for a, b in zip(given, usual, strict=True)) else None
    )


def make_asking_env(
    world: Any = _ASKING_WORLD,
    learner: Any = "eliminative",
    agent: Any = "passive",
    render_mode: str | None = None,
    **settings: Any,
) -> "AskingEnv":
    from wampimuk.envs.gym.asking import AskingEnv

    env = AskingEnv(*_asking_parts(world, learner, agent, dict(settings)), render_mode)
    env.normalisation = _asking_normalisation(world, learner, agent, settings)
    return env


def make_asking_vector_env(
    num_envs: int = 1,
    world: Any = _ASKING_WORLD,
    learner: Any = "eliminative",
    agent: Any = "passive",
    render_mode: str | None = None,
    max_episode_steps: int | None = None,
    **settings: Any,
) -> "AskingVectorEnv":
    from wampimuk.envs.gym.asking import AskingVectorEnv

    mix, *parts = _asking_parts(world, learner, agent, dict(settings))
    envs = AskingVectorEnv(mix, num_envs, *parts, render_mode, max_episode_steps)
    envs.normalisation = _asking_normalisation(world, learner, agent, settings)
    return envs
