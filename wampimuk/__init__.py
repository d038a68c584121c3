"""Simulate word learning, and set learning times beside theory.

`__init__.pyi` lists the public interface. Its names load on first use, so that importing the package is quick.
"""

import gymnasium
import lazy_loader

__version__ = "0.3.0"
__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)

gymnasium.register(
    "wampimuk/WordLearning-v0",
    entry_point="wampimuk.registry:make_env",
    vector_entry_point="wampimuk.registry:make_vector_env",
)
gymnasium.register("wampimuk/FastMapping-v0", entry_point="wampimuk.envs.gym.fast_mapping.environment:FastMappingEnv")
gymnasium.register(
    "wampimuk/Asking-v0",
    entry_point="wampimuk.registry:make_asking_env",
    vector_entry_point="wampimuk.registry:make_asking_vector_env",
)
for _name in ("Explore", "Leave", "Ambiguity", "Forgetting", "Correlated", "Thousand", "NewWorld", "Grounded"):
    gymnasium.register(
        f"wampimuk/{_name}-v0",
        entry_point="wampimuk.registry:make_task_env",
        vector_entry_point="wampimuk.registry:make_task_vector_env",
        kwargs={"task": f"wampimuk/{_name}-v0"},
    )


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
