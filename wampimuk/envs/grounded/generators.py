"""The grounded worlds' names and options. Each imports its builder only when called."""

from wampimuk.base import limits
from wampimuk.base.errors import check_whole
from wampimuk.envs.world import World


def creatures(words: int = 200, situations: int = 20, seed_words: int = 150, images: int = 12, seed: int = 0) -> World:
    """A SUN-like world of `words` invented creatures, for a learner that knows `seed_words` others."""
    from wampimuk.envs.creatures.world import creature_world

    return creature_world(
        check_whole("words", words, 2, limits.CREATURES),
        check_whole("situations", situations, 1, limits.CREATURES),
        check_whole("seed_words", seed_words, 4, limits.CREATURES),
        check_whole("images", images, 1, limits.CREATURE_IMAGES),
        check_whole("seed", seed, 0),
    )
