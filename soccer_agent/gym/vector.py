"""Many environments in one compiled loop."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from soccer_agent.drills import Drill, load_drill
from soccer_agent.errors import InputError
from soccer_agent.gym import picture, spaces
from soccer_agent.gym.spaces import Array
from soccer_agent.league.venue import Venue
from soccer_agent.sim.batch import SteppedTrials
from soccer_agent.sim.physics import reach_m
from soccer_agent.sim.trial import IN_PLAY, SUCCESS


class InterceptVectorEnv(VectorEnv[Array, Array, NDArray[Any]]):
    """`InterceptEnv` on `batch`. A finished environment restarts on its next step."""

    metadata = picture.RENDER_METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        drill: str | Drill = "stone",
        server: str = "batch",
        protocol: int = 7,
        render_mode: str | None = None,
    ) -> None:
        if Venue.parse(server, protocol).kind != "batch":
            raise InputError("the native vector form runs on batch; use vectorization_mode='async'")
        self.num_envs, self.render_mode = num_envs, picture.checked_render_mode(render_mode)
        self.single_observation_space = spaces.observation_space()
        self.single_action_space = spaces.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._drill = load_drill(drill)
        self._trials = SteppedTrials(num_envs, self._drill.server, protocol)
        self._finished = np.ones(num_envs, np.bool_)
        self._seed = self._next_shot = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._seed, self._next_shot = int(self.np_random.integers(2**63)), 0
        self._finished[:] = True
        return self.step(np.zeros((self.num_envs, 2), np.float32))[0], {}

    def step(
        self, actions: Array
    ) -> tuple[Array, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        restart = self._finished
        shots = self._drill.shots(self._seed, self._next_shot, int(restart.sum()))
        self._next_shot += len(shots)
        self._trials.step(spaces.to_actions(actions, (self.num_envs, 2)), restart, shots)
        # A trial that is over in its first cycle ends on the next step, as a reset cannot end it.
        verdicts = np.where(restart, IN_PLAY, self._trials.verdicts)
        self._finished = verdicts != IN_PLAY
        observations = spaces.to_observations(self._trials.observations)
        rewards = (verdicts == SUCCESS).astype(np.float64)
        return observations, rewards, self._finished.copy(), np.zeros_like(restart), {}

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        reach = reach_m(self._drill.server.packed()[0])
        return tuple(picture.draw(self._trials.frame(i), reach) for i in range(self.num_envs))
