"""The size of a drawn scene, when none is given."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from wampimuk.learners.interface import learner_traits
from wampimuk.worlds.options import SCENE_SIZE, Options
from wampimuk.worlds.world import WorldSource, first_world


def with_scene_size(
    options: Options, given: int | None, source: WorldSource, learners: Sequence[Any], points: bool = False
) -> Options:
    """The options with the scene size that was `given`, or else with the one that these learners need.

    In a scene of one object there is no referent to find, and nothing to point at. So only learners that are told get
    such scenes, and only if no asker or agent `points`. A whole scene has the size of its photograph.
    """
    if given is not None:
        return replace(options, scene_size=given)
    told = all(traits.told and not traits.regions for traits in map(learner_traits, learners))
    if told and not points and options.asker == "random":
        return options
    return options if first_world(source).whole else replace(options, scene_size=SCENE_SIZE)
