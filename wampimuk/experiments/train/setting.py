"""What a policy is trained in: a task's parts, or those that `gym.make` would make of the same arguments."""

from typing import Any, NamedTuple

from wampimuk import registry
from wampimuk.base.errors import InputError
from wampimuk.base.specs import label
from wampimuk.envs.gym.tasks import LADDER
from wampimuk.experiments.train.worlds import DEFAULT_ID, TrainingWorlds, are_families, as_families, task_id
from wampimuk.learners.scene_size import with_scene_size
from wampimuk.worlds.options import Options


class Setting(NamedTuple):
    worlds: TrainingWorlds
    learner: Any
    learner_name: str
    options: Options
    scaled: bool  # as `gym.make` would show the observations
    task: str | None = None


def make_setting(world: Any, learner: Any, settings: dict[str, Any], checkpoint: dict[str, Any] | None) -> Setting:
    """Where a default may have changed since `checkpoint` was written, the checkpoint's value holds."""
    defaults = registry.TRAINING_DEFAULTS
    if checkpoint:
        defaults = {name: checkpoint["recipe"][name] for name in defaults}
    task = task_id(world)
    if task and task != DEFAULT_ID:
        return _of_task(task, learner, {"reward": defaults["reward"]} | settings)
    if task or world is None:
        world = registry.DEFAULT_WORLD
    scaled = are_families(world)
    scene_size = settings.get("scene_size")
    if checkpoint:
        scene_size = checkpoint["recipe"]["scene_size"] if scene_size is None else scene_size
        if has_bare_families(checkpoint):
            world = as_families(world)
    options, reading = registry.make_options(defaults | settings)
    worlds = TrainingWorlds(world, reading)
    learner = "fast" if learner is None else learner
    made_learner = registry.make_learner(learner)
    options = with_scene_size(options, scene_size, worlds.examples[0], [made_learner])
    return Setting(worlds, made_learner, label(learner), options, scaled)


def has_bare_families(checkpoint: dict[str, Any]) -> bool:
    """Whether its training was begun when a family's name had no `seed=fresh`."""
    return checkpoint.get("bare_families", True)


def _of_task(task: str, learner: Any, settings: dict[str, Any]) -> Setting:
    fixed = [name for name in settings if name != "reward"]
    if learner is not None:
        fixed.append("learner")
    if fixed:
        raise InputError(f"{task} is scored as it stands, so it takes no {fixed[0]}: name a world in its place")
    source, made_learner, options = registry.task_parts(LADDER[task], **settings)
    return Setting(TrainingWorlds(source, {}, task), made_learner, LADDER[task].learner, options, True, task)
