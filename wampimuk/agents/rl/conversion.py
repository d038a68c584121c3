"""From a live stable-baselines3 model to a policy of plain arrays."""

from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import nn

from wampimuk.agents.rl.network import SharedPolicy
from wampimuk.agents.rl.policy import ACTIVATIONS, Policy, write_policy
from wampimuk.base.errors import InputError
from wampimuk.base.storage import check_free
from wampimuk.envs.options import Options
from wampimuk.envs.state import FEATURES


def save_policy(model: Any, path: str | Path, *, overwrite: bool = False) -> Path:
    """Store a PPO or A2C model's `MlpPolicy` so that `rl:PATH` can run it, and return the path.

    The observation mode and the length of a visit are read from the model's environment.
    """
    path = Path(path).expanduser()
    check_free(path, overwrite)
    write_policy(convert(model, {"algorithm": type(model).__name__}), path)
    return path


def convert(model: Any, training: dict[str, Any]) -> Policy:
    network = getattr(model, "policy", None)
    if not isinstance(network, ActorCriticPolicy) or type(network) not in (ActorCriticPolicy, SharedPolicy):
        raise InputError(f"save_policy takes a PPO or A2C model with MlpPolicy, not this {type(model).__name__}")
    options = _options(model)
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
        if layers[0][0].shape[1] != len(layers[-1][1]) * len(FEATURES[options.observe]):
            raise InputError("save_policy cannot convert a model whose observations or actions a wrapper has changed")
    weights, biases = (tuple(map(_array, part)) for part in zip(*layers, strict=True))
    spread = np.exp(_array(network.log_std)) if options.action == "mix" else None
    notes = training | {"steps": model.num_timesteps}
    return Policy(
        weights, biases, direct, spread, activation, options.observe, options.dwell, options.dwell_growth, notes
    )


def _options(model: Any) -> Options:
    env, scaler = model.get_env(), model.get_vec_normalize_env()
    if scaler is not None and scaler.norm_obs:
        raise InputError("save_policy cannot convert a model trained on normalised observations: set norm_obs=False")
    options = env.get_attr("options")[0] if env is not None and env.has_attr("options") else None
    if not isinstance(options, Options):
        raise InputError("save_policy needs the model's Wampimuk environment: pass it as env when you load the model")
    return options


def _array(tensor: Any) -> np.ndarray:
    return tensor.detach().cpu().numpy().copy()
