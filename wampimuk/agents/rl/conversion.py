"""From a live stable-baselines3 model to a policy of plain arrays."""

from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import nn

from wampimuk.agents.rl.network import SharedPolicy
from wampimuk.agents.rl.policy import ACTIVATIONS, Policy, write_policy
from wampimuk.agents.rl.wrappers import check_wrappers
from wampimuk.base.errors import InputError
from wampimuk.base.ownership import check_replaceable
from wampimuk.envs.gym.environment import make_spaces
from wampimuk.worlds.options import Options


def save_policy(
    model: Any,
    path: str | Path,
    *,
    overwrite: bool = False,
    dwell: int | None = None,
    dwell_growth: float | None = None,
) -> Path:
    """Store a PPO or A2C model's `MlpPolicy` so that `rl:PATH` can run it, and return the path.

    `dwell` and `dwell_growth` are those of its training. They are needed only if it was reloaded and they are in doubt.
    """
    path = Path(path).expanduser()
    check_replaceable(path, "policy", overwrite)
    write_policy(convert(model, {"algorithm": type(model).__name__}, dwell=dwell, dwell_growth=dwell_growth), path)
    return path


def convert(model: Any, training: dict[str, Any], **stated: Any) -> Policy:
    network = getattr(model, "policy", None)
    if not isinstance(network, ActorCriticPolicy) or type(network) not in (ActorCriticPolicy, SharedPolicy):
        raise InputError(f"save_policy takes a PPO or A2C model with MlpPolicy, not this {type(model).__name__}")
    options = _options(model, {name: value for name, value in stated.items() if value is not None})
    activation, direct = network.activation_fn.__name__.lower(), None
    if isinstance(network, SharedPolicy):
        layers, direct = network.mlp_extractor.layers(), _array(network.mlp_extractor.direct)
    else:
        if type(network.pi_features_extractor) is not FlattenExtractor or network.use_sde:
            raise InputError("save_policy cannot convert a custom features extractor, or use_sde")
        if activation not in ACTIVATIONS:
            raise InputError(f"save_policy converts Tanh and ReLU networks, not {network.activation_fn.__name__}")
        modules = [*network.mlp_extractor.policy_net, network.action_net]
        layers = [(each.weight, each.bias) for each in modules if isinstance(each, nn.Linear)]
    weights, biases = (tuple(map(_array, part)) for part in zip(*layers, strict=True))
    spread = np.exp(_array(network.log_std)) if options.action == "mix" else None
    notes = training | {"steps": model.num_timesteps}
    visits = options.dwell, options.dwell_growth
    return Policy(weights, biases, direct, spread, activation, options.observe, *visits, notes, _scaled(model))


def _scaled(model: Any) -> bool:
    """Whether it learned from scaled observations."""
    terms = [*model.get_env().get_attr("terms"), getattr(model.observation_space, "terms", None)]
    if len(found := {each.get("scaled", False) for each in terms if each}) > 1:
        raise InputError("this model has met both scaled observations and plain ones: load it with its own")
    return found.pop()


def _options(model: Any, stated: dict[str, Any]) -> Options:
    env = model.get_env()
    if env is None or not env.has_attr("terms"):
        raise InputError("save_policy needs the model's Wampimuk environment: pass it as env when you load the model")
    if model._last_original_obs is not None and model.get_vec_normalize_env() is None:
        raise InputError("this model was trained behind VecNormalize: load it with that wrapper, set as it was then")
    terms = env.get_attr("terms")
    situations, observe, action = (terms[0][name] for name in ("situations", "observe", "action"))
    observations, actions = make_spaces(situations, Options(observe=observe, action=action))
    if (model.observation_space.shape, model.action_space) != (observations.shape, actions):
        raise InputError("save_policy cannot convert a model whose observations or actions a wrapper has changed")
    check_wrappers(env)
    if model.observation_space is not env.observation_space:  # so this is not the environment that it was made with
        terms.append(getattr(model.observation_space, "terms", {}))
    for name in ("dwell", "dwell_growth"):
        values = {each.get(name) for each in terms}
        if name not in stated and len(values) > 1:
            doubt = "does not record it" if None in values else f"has met {' and '.join(map(str, sorted(values)))}"
            raise InputError(f"give save_policy the {name} of the training, as {name}=...: this model {doubt}")
        stated.setdefault(name, values.pop())
    return Options(observe=observe, action=action, **stated)


def _array(tensor: Any) -> np.ndarray:
    return tensor.detach().cpu().numpy().copy()
