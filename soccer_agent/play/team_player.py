"""A live player who sees and hears the others, and whose episodes the server's referee begins."""

import numpy as np

from soccer_agent.client import PlayerClient, Senses
from soccer_agent.errors import InputError
from soccer_agent.play.link import Link
from soccer_agent.play.player import LivePlayer
from soccer_agent.player.agent import begin_anew
from soccer_agent.player.speech import spoken, understood
from soccer_agent.player.team import introduce
from soccer_agent.player.team_senses import read_sightings
from soccer_agent.protocol import encode
from soccer_agent.protocol.commands import Listen
from soccer_agent.protocol.messages import Hear, See
from soccer_agent.sim.keepaway import NEW_EPISODE
from soccer_agent.tasks.drill import Drill

_NO_SEAT_LEFT = "the {}s must play on the {}: the first team to join a server keeps the ball"


class TeamPlayer(LivePlayer):
    """It takes the field's size from the server, and its place in the team from its number.

    Attributes:
        faults: the cycles in which something went wrong on its link.
    """

    def __init__(self, drill: Drill, seat: int, protocol: int) -> None:
        super().__init__(drill.task.seats[seat], seat, protocol, drill.server.commands)
        self.faults = 0
        self._task = drill.task
        self._sightings, self._sighting_count = (
            self._agent["sightings"],
            self._agents["sighting_count"],
        )
        self._heard, self._heard_number = self._agent["heard"], self._agents["heard_number"]
        self._says = self._agent["says"]

    def hold_from(self, cycle: int | None) -> None:
        """Leave this cycle and the later ones open until `act`. With None, stand still instead."""
        self._hold_from_cycle = cycle
        if cycle is None:
            self.act(np.zeros(len(self._agent["action"])))

    def _learn_settings(self, client: PlayerClient) -> None:
        super()._learn_settings(client)
        keeps, keepers = self.role is self._task.scored, self._task.scored.count
        if client.joined.side != "rl"[keeps]:
            raise InputError(_NO_SEAT_LEFT.format(self.role.name, "left" if keeps else "right"))
        # A server never reissues a number, so a team that joins again counts on.
        own = ((client.joined.number or self.seat + 1) - 1) % self.role.count
        introduce(self._agents, own + keepers * (not keeps), keepers, client.server_parameters)
        client.send_datagram(encode(Listen("off", "opp")))  # One datagram less in each cycle.

    def _read_messages(self, client: PlayerClient, senses: Senses) -> None:
        for message in senses.messages:
            if type(message) is not Hear:
                continue
            if message.sender == "our" and (levels := understood(message.text)):
                self._heard.data[:], self._heard_number[0] = levels, message.number or 0
            # The first episode begins with play itself. Play also resumes after a stoppage.
            elif message.sender == "referee" and (
                message.text == NEW_EPISODE or (message.text == "play_on" and not message.cycle)
            ):
                begin_anew(self._agents, True)

    def _read_sight(self, senses: Senses, see: See | None) -> None:
        super()._read_sight(senses, see)
        sightings = read_sightings(see, self.team)[: len(self._sightings)] if see else []
        self._sightings[: len(sightings)], self._sighting_count[0] = sightings, len(sightings)

    def _thinks(self, link: Link) -> bool:
        return link.has_two_legged_dash is not None  # The probe for it needs a cycle of standing.

    def _speech(self) -> str:
        self._heard_number[0] = 0
        return spoken(self._says.tobytes())

    def _note_fault(self, cycle: int, reason: str) -> None:
        self.faults += 1
