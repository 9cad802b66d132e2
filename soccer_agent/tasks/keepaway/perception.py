"""A keeper's or a taker's beliefs in each cycle, and where it turns its neck to renew them."""

from soccer_agent.compiled import Record, compiled, inlined
from soccer_agent.player.agent import NONE, Phase
from soccer_agent.player.beliefs import (
    end_perceiving,
    lose_ball,
    update_ball,
    update_heading,
    update_place,
)
from soccer_agent.player.moves import turn_neck_to
from soccer_agent.player.others import suppose, update_others
from soccer_agent.player.speech import listen, speak
from soccer_agent.player.tracker import suppose_ball
from soccer_agent.sim import keepaway
from soccer_agent.sim.keepaway import KEEPER_CORNERS, TAKERS_CORNER
from soccer_agent.sim.physics import NECK_LIMIT_DEG, bearing_deg, clamp, length, polar, wrap_deg
from soccer_agent.sim.sight import FEEL_DISTANCE_M, FELT, UNSEEN
from soccer_agent.tasks.keepaway.field import ball_place

_CYCLES_BETWEEN_FIXES = 4  # The felt velocity carries the place on well, and a fix is costly.
_TOUCHES_BALL_M, _TOUCHES_PLAYER_M = 0.4, 0.6  # As sight rounds those distances.
_CROWD_M = 3.0  # Within it, a collision may come in the next cycle.
_BLUR_M, _BLUR = 0.1, 0.06  # Of a sight of the ball: in metres, and as a share of its distance.
_START_AGE = 4  # What the rules tell of a start is about as good as a sight of this age.
_START_VARIANCE = 0.5**2  # Of the ball's spot, seen from a first fix.
_CENTRE_M = 2.0  # Keepers beyond the third start nearer to it than this.
_VIEW_MARGIN_DEG = 8.0  # For the noise of a turn, and for the others' steps.
_BALL_URGE, _FELT_BALL_URGE, _MOST_URGENT_AGE = 30.0, 1.5, 8


@inlined
def _expect_start(agent: Record) -> None:
    """Believe what the rules say. A keeper's own corner tells it those of its mates."""
    length_m, width_m, keepers = agent.length_m, agent.width_m, agent.left_count
    own_corner = 0 if agent.x < 0 else 1 if agent.y < 0 else 2
    if length(agent.x, agent.y) < _CENTRE_M:
        own_corner = KEEPER_CORNERS
    inset_m = keepaway.START_INSET_M / 2
    for seat in range(len(agent.players)):
        corner = (own_corner + seat - agent.seat) % keepers if seat < keepers else TAKERS_CORNER
        x = y = 0.0
        if seat >= keepers or corner < KEEPER_CORNERS:
            x, y = keepaway.corner_spot(corner, length_m, width_m, inset_m, inset_m)
        suppose(agent.players[seat], x, y, _START_AGE)
    suppose_ball(agent, keepaway.ball_spot(length_m, width_m), (0.0, 0.0), _START_VARIANCE, 0.0)


@inlined
def _has_collided(agent: Record) -> bool:
    """A collision leaves two things touching, and reverses the velocity that tells of a step."""
    touches = agent.percept.ball != UNSEEN and agent.percept.distance_m <= _TOUCHES_BALL_M
    for seen in agent.sightings[: agent.sighting_count]:
        touches |= seen.distance_m <= _TOUCHES_PLAYER_M
    return bool(touches)


@inlined
def _is_crowded(agent: Record) -> bool:
    is_crowded = length(agent.ball[0], agent.ball[1]) < _CROWD_M
    for seen in agent.sightings[: agent.sighting_count]:
        is_crowded |= seen.distance_m < _CROWD_M
    return bool(is_crowded)


@inlined
def _follow_ball(agent: Record) -> None:
    """The filter expects kicks. A ball that has hit somebody fits none, and is located anew."""
    percept = agent.percept
    if update_ball(agent, False) or percept.ball == FELT:
        x, y = polar(percept.distance_m, agent.body_deg + agent.neck_deg + percept.direction_deg)
        if length(x - agent.ball[0], y - agent.ball[1]) > _BLUR_M + _BLUR * percept.distance_m:
            lose_ball(agent)
            update_ball(agent, False)


@compiled
def perceive(agent: Record) -> None:
    """The player's policy is asked in every cycle."""
    update_heading(agent)
    if agent.percept.landmark != NONE and _has_collided(agent):
        agent.knows_place = False
    update_place(agent)
    if agent.phase == Phase.WAITING:
        agent.phase, agent.episode_cycle, agent.search_side = Phase.PLAYING, 0, 1.0
        agent.choices = agent.pass_to = agent.spot_cycle = 0
        agent.heard_number = 0  # Those words are of the last episode.
        _expect_start(agent)
    agent.episode_cycle += 1
    agent.cycle = agent.episode_cycle
    _follow_ball(agent)
    update_others(agent)
    listen(agent)
    speak(agent)
    is_due = not (agent.knows_place and agent.cycle % _CYCLES_BETWEEN_FIXES)
    agent.wants_landmark = is_due or _is_crowded(agent)
    end_perceiving(agent)


@inlined
def next_direction_deg(agent: Record, x: float, y: float) -> float:
    """Return it from the body, as that will be after this cycle's command."""
    next_body_deg = agent.body_deg + agent.expected_turn_deg
    return wrap_deg(bearing_deg(x - agent.x - agent.vx, y - agent.y - agent.vy) - next_body_deg)


@compiled
def look_around(agent: Record) -> None:
    """Keep the ball in view, and with it as many players as have gone unseen for long."""
    (x, y), ball, players = ball_place(agent), agent.ball, agent.players
    for player in players:
        player.rank = next_direction_deg(agent, player.x + player.step_x, player.y + player.step_y)
    players[agent.seat].rank = next_direction_deg(agent, x + ball[2], y + ball[3])
    is_felt = length(ball[0] + ball[2], ball[1] + ball[3]) < FEEL_DISTANCE_M / 2
    ball_urge = _FELT_BALL_URGE if is_felt else _BALL_URGE
    half_deg = agent.cone_deg / 2 - _VIEW_MARGIN_DEG
    best_deg, best_urge = 0.0, -1.0
    for edge in range(len(players)):  # A best view has something at its left edge.
        neck_deg = clamp(wrap_deg(players[edge].rank + half_deg), -NECK_LIMIT_DEG, NECK_LIMIT_DEG)
        urge, least_deg, most_deg, in_view = 0.0, half_deg, -half_deg, 0
        for seat in range(len(players)):
            off_deg = wrap_deg(players[seat].rank - neck_deg)
            # In arithmetic, as branches here are too hard to predict.
            is_in_view = abs(off_deg) <= half_deg + 1
            in_view += is_in_view
            age = min(players[seat].age, _MOST_URGENT_AGE)
            urge += is_in_view * (ball_urge if seat == agent.seat else 1.0 + age)
            least_deg = min(least_deg, off_deg + 360 * (not is_in_view))
            most_deg = max(most_deg, off_deg - 360 * (not is_in_view))
        if urge > best_urge:
            best_deg, best_urge = neck_deg + (least_deg + most_deg) / 2, urge
        if in_view == len(players):
            break
    turn_neck_to(agent, best_deg)
