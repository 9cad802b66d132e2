"""Policies as values."""

import functools
import hashlib
import inspect
import math
import os
import sys
import traceback
import types
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from msgspec import Meta, Struct

from soccer_agent.errors import InputError
from soccer_agent.policies.brain import ONE_TURN, PLANNER, PYTHON, STEERING, Brain
from soccer_agent.policies.forward import pack
from soccer_agent.policies.interface import Action, Observation
from soccer_agent.policies.mind import MAX_UNITS
from soccer_agent.policies.network import Network
from soccer_agent.policies.one_turn import ONE_TURN_INPUTS
from soccer_agent.policies.steering import STEERING_INPUTS, STEERING_OUTPUTS

MAX_WEIGHT = 1e6

_NO_NETWORK = (np.zeros(0, np.int64), np.zeros(0, np.float32), False)
_SHAPES = {"one_turn": (ONE_TURN_INPUTS, 1), "steering": (STEERING_INPUTS, STEERING_OUTPUTS)}


class Policy(Struct, frozen=True, forbid_unknown_fields=True):
    """A built-in or learned defender. It is data alone, so it may cross the bus."""

    name: Annotated[str, Meta(max_length=300)]
    kind: Literal["one_turn", "planner", "steering"]
    network: Network | None = None
    explore_deg: Annotated[float, Meta(ge=0, le=180)] = 0.0

    def __post_init__(self) -> None:
        if self.network is None:
            if self.kind == "steering":
                raise ValueError("a steering policy needs a `network`")
            return
        widths, weights = pack(self.network)
        if (widths[0], widths[-1]) != (shape := _SHAPES.get(self.kind, (0, 0))):
            raise ValueError(
                f"a {self.kind} `network` has {shape[0]} inputs and {shape[1]} outputs,"
                f" not {widths[0]} and {widths[-1]}"
            )
        if widths.max() > MAX_UNITS:
            raise ValueError(f"one of the `layers` is past the limit of {MAX_UNITS} units")
        if not (np.abs(weights) <= MAX_WEIGHT).all():
            raise ValueError(f"the `network` has scaled weights past the limit of {MAX_WEIGHT:g}")

    def brain(self) -> Brain:
        kind = {"one_turn": ONE_TURN, "planner": PLANNER, "steering": STEERING}[self.kind]
        if self.network is None:
            return (kind, float(self.explore_deg), *_NO_NETWORK)
        sigmoid = self.network.activation == "sigmoid"
        return (kind, float(self.explore_deg), *pack(self.network), sigmoid)


Player: TypeAlias = Callable[[Observation], Action]
PYTHON_BRAIN: Brain = (PYTHON, 0.0, *_NO_NETWORK)


class PythonPolicy(Struct, frozen=True):
    """A user's function from `Observation` to `Action`, or a class of such callables.

    It carries the file's text, so that workers on other machines need no copy of the file.
    """

    name: str
    path: str
    source: str
    attribute: str

    def brain(self) -> Brain:
        return PYTHON_BRAIN

    def for_trial(self) -> Player:
        """Return what plays one trial. A class is instantiated anew, so it may keep state."""
        target = getattr(_run_source(self.path, self.source), self.attribute, None)
        if not callable(target):
            raise InputError(f"{self.path} defines no function or class called `{self.attribute}`")
        play = _guarded(self.path, target) if inspect.isclass(target) else target
        return functools.partial(self._checked, play)

    def _checked(self, play: Player, observation: Observation) -> Action:
        action = _guarded(self.path, play, observation)
        try:
            if isinstance(action, Action) and all(map(math.isfinite, action)):
                return Action(*map(float, action))
        except TypeError:
            pass
        raise InputError(f"{self.name} returned {action!r}, not an Action of finite numbers")


def _guarded(path: str, function: Callable[..., object], *arguments: object) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == path]
        raise InputError(f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error


@functools.cache
def _run_source(path: str, source: str) -> types.ModuleType:
    module = types.ModuleType(f"soccer_policy_{hashlib.sha256(source.encode()).hexdigest()[:12]}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    sys.path.append(os.path.dirname(path))  # As for a script: its neighbours can be imported.
    _guarded(path, lambda: exec(compile(source, path, "exec"), vars(module)))
    return module


AnyPolicy: TypeAlias = Policy | PythonPolicy
