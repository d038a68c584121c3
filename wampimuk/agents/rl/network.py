"""The stable-baselines3 policy that scores every situation with the same weights."""

from typing import Any

import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import nn

from wampimuk.agents.rl.scoring import LEAST
from wampimuk.engine.features import unscale

_HIDDEN = 16
_SHRINK = 0.25  # brings logarithms of counts into tanh's working range


class Scorer(nn.Module):
    """The actor and the critic. `scoring` has the actor again, without torch."""

    def __init__(self, situations: int, features: int, scaled: bool) -> None:
        super().__init__()
        self.scaled = scaled
        self.shape = situations, features
        self.latent_dim_pi, self.latent_dim_vf = situations, 32
        self.hidden, self.out = nn.Linear(features, _HIDDEN), nn.Linear(_HIDDEN, 1)
        self.direct = nn.Parameter(torch.zeros(features))
        nn.init.zeros_(self.out.weight)  # so that it starts as the passive agent
        self.critic = nn.Sequential(nn.Linear(2 * features, 32), nn.Tanh(), nn.Linear(32, 32), nn.Tanh())

    def _inputs(self, observations: torch.Tensor) -> torch.Tensor:
        if self.scaled:
            observations = observations.new_tensor(unscale(observations.cpu().numpy()))
        features = observations.reshape(-1, *self.shape)
        untried = features[..., :1]
        return torch.cat([1 / untried, 1 + features[..., 1:3] / untried, features[..., 3:] + LEAST], -1).log()

    def _act(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.out(self.hidden(_SHRINK * inputs).tanh())[..., 0] + inputs @ self.direct

    def _judge(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.critic(_SHRINK * torch.cat([inputs.mean(1), inputs.amax(1)], -1))

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        inputs = self._inputs(observations)
        return self._act(inputs), self._judge(inputs)

    def forward_actor(self, observations: torch.Tensor) -> torch.Tensor:
        return self._act(self._inputs(observations))

    def forward_critic(self, observations: torch.Tensor) -> torch.Tensor:
        return self._judge(self._inputs(observations))

    def layers(self) -> list[tuple[torch.Tensor, torch.Tensor]]:
        """The actor's weights and biases, for inputs that have not been shrunk."""
        return [(_SHRINK * self.hidden.weight, self.hidden.bias), (self.out.weight, self.out.bias)]


class SharedPolicy(ActorCriticPolicy):
    """No weight belongs to one situation, so what is trained on a few runs on any number."""

    def _build(self, lr_schedule: Schedule) -> None:
        space: Any = self.action_space
        situations = space.shape[0] if space.shape else int(space.n)
        scaled = getattr(self.observation_space, "terms", {}).get("scaled", False)
        self.mlp_extractor: Any = Scorer(situations, self.features_dim // situations, scaled)
        self.action_net = nn.Identity()
        self.value_net = nn.Linear(self.mlp_extractor.latent_dim_vf, 1)
        if space.shape:
            self.log_std = nn.Parameter(torch.full((1,), -1.0))
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5)
