"""Train a defender with Stable-Baselines3's PPO, and export it as one ONNX file.

pip install -e '.[gym,onnx]' stable-baselines3 onnxscript
python examples/ppo.py
soccer evaluate agent.onnx --drill hard
"""

import argparse
import time

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecMonitor

import soccer_agent.gym  # noqa: F401
from soccer_agent.envs.sb3 import Sb3VecEnv
from soccer_agent.tasks import Observation

# The usual size of each value on `hard`.
SCALES = Observation(
    cycle=5,
    ball_seen=1,
    ball_ahead_m=5,
    ball_right_m=5,
    ball_velocity_ahead_m=1,
    ball_velocity_right_m=1,
    own_velocity_ahead_m=0.3,
    own_velocity_right_m=0.2,
    x_m=50,
    y_m=5,
    body_deg=90,
)
MISS_COST_PER_M = 0.3


class NearMisses(gymnasium.vector.VectorWrapper):
    """Charge a miss by how far the ball passed, which tells far more than a plain 0."""

    def __init__(self, envs):
        super().__init__(envs)
        self.closest_m = np.full(envs.num_envs, np.inf)

    def step(self, actions):
        observations, rewards, ended, truncated, info = self.env.step(actions)
        ball, defender = info["ball"], info["players"][:, 0]
        distance_m = np.linalg.norm(ball[:, :2] - defender[:, :2], axis=1)
        self.closest_m = np.minimum(self.closest_m, distance_m)
        missed = ended & ~info["is_success"]
        rewards = rewards - MISS_COST_PER_M * self.closest_m * missed
        self.closest_m[ended] = np.inf
        return observations, rewards, ended, truncated, info


class Scaled(BaseFeaturesExtractor):
    """Normalise inside the network, so that the exported file needs nothing else."""

    def __init__(self, space):
        super().__init__(space, len(SCALES))
        self.register_buffer("scales", torch.tensor(SCALES))

    def forward(self, observations):
        return observations / self.scales


def train(steps, seed):
    envs = gymnasium.make_vec("SoccerAgent/Intercept-v1", 512, drill="hard")
    model = PPO(
        "MlpPolicy",
        VecMonitor(Sb3VecEnv(NearMisses(envs))),
        learning_rate=lambda share_left: 3e-3 * max(share_left, 0),  # The last batch overshoots.
        n_steps=32,
        batch_size=1024,
        n_epochs=4,
        gae_lambda=0.9,
        policy_kwargs={"features_extractor_class": Scaled, "log_std_init": -1},
        stats_window_size=2000,
        seed=seed,
        device="cpu",
        verbose=1,
    )
    return model.learn(steps, log_interval=20)


def export(model, path):
    """Keep the actor alone: from observations to the mean of its actions."""
    policy = model.policy
    actor = torch.nn.Sequential(
        policy.features_extractor, policy.mlp_extractor.policy_net, policy.action_net
    )
    torch.onnx.export(
        actor.eval(),
        (torch.zeros(2, len(SCALES)),),
        path,
        input_names=["observations"],
        output_names=["actions"],
        dynamic_shapes=({0: "trials"},),
        external_data=False,
        dynamo=True,
        verbose=False,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=3_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="agent.onnx")
    options = parser.parse_args()
    torch.set_num_threads(1)  # More are no faster for so small a network.
    export(train(options.steps, options.seed), options.out)
    print(f"Wrote {options.out} after {time.process_time():.0f} s of CPU time.")
