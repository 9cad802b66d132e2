"""Filling in the other players and their speech: from `batch`'s world, or from a server's."""

from soccer_agent.compiled import compiled
from soccer_agent.player.senses import sense_world
from soccer_agent.player.team import SPEECH_LETTERS, Side, seats_of
from soccer_agent.protocol.messages import See
from soccer_agent.sim import sight
from soccer_agent.sim.noise import uniform
from soccer_agent.sim.physics import Rows, length

# NumPy is slow to store an enum.
_UNKNOWN, _MATE, _OPPONENT = Side.UNKNOWN.value, Side.MATE.value, Side.OPPONENT.value


@compiled
def sense_team(agents: Rows, seat: int, movers: Rows) -> None:
    """Give one agent what a server would tell its player."""
    agent, player = agents[seat], movers[seat + 1]
    sense_world(agent, player, movers[0])
    first_mate, end_of_mates = seats_of(agent, Side.MATE)
    agent.sighting_count = 0
    for other in range(len(agents)):
        if other == seat:
            continue
        mover, seen = movers[other + 1], agent.sightings[agent.sighting_count]
        level, seen.distance_m, seen.direction_deg, seen.closing_m, seen.sweep_deg = (
            sight.see_object(
                player, mover.x, mover.y, mover.vx, mover.vy, sight.OBJECT_STEP, agent.cone_deg
            )
        )
        seen.side = Side.MATE if first_mate <= other < end_of_mates else Side.OPPONENT
        seen.number = other + 1 - seats_of(agent, seen.side)[0] if level == sight.SEEN_MOVING else 0
        seen.body_deg = sight.seen_direction(player, mover.body_deg)
        if level == sight.FELT:
            seen.side = Side.UNKNOWN
        agent.sighting_count += level != sight.UNSEEN
    # Of all that its mates said in the last cycle, a player hears one message.
    team_size, agent.heard_number = end_of_mates - first_mate, 0
    if team_size > 1:
        speaker = (seat - first_mate + int(uniform(player, 1.0, team_size))) % team_size
        mover = movers[first_mate + speaker + 1]
        if length(mover.x - player.x, mover.y - player.y) <= sight.HEARING_M:
            agent.heard_number = speaker + 1
        for letter in range(SPEECH_LETTERS):
            agent.heard[letter] = agents[first_mate + speaker].said[letter]


def read_sightings(see: See, team: str) -> list[tuple[float, ...]]:
    """Return a `SIGHTING` for each player in view. A damaged sight raises `ProtocolError`."""
    return [
        (
            _UNKNOWN if one.team is None else _MATE if one.team == team else _OPPONENT,
            one.number or 0,
            one.distance_m,
            one.direction_deg,
            one.distance_change_m or 0.0,
            one.direction_change_deg or 0.0,
            one.body_deg or 0.0,
        )
        for one in see.players
        if one.distance_m is not None
    ]
