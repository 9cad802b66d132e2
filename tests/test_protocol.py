"""The protocol core, on traffic recorded from rcssserver 19.0.0 and on damaged copies of it."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from soccer_agent.protocol import CommandError, ProtocolError, encode, parse
from soccer_agent.protocol import commands as c
from soccer_agent.protocol import messages as m
from soccer_agent.protocol.command_parser import parse_commands
from soccer_agent.protocol.parameters import LATER_PARAMETERS, SERVER_PARAMETERS
from tests.helpers import ROOT


def recorded(name):
    lines = (ROOT / "tests" / "traffic" / f"{name}.txt").read_bytes().splitlines()
    return [line + b"\0" for line in lines]


def read_all(datagram):
    """Parse, and ask for every part that is parsed only on demand."""
    message = parse(datagram)
    match message:
        case m.See():
            nearest = message.nearest_landmark
            return message, nearest, message.ball, message.lines, message.landmarks, message.players
        case m.GlobalView():
            return message, message.ball, message.players, message.player_of("A")
        case m.SenseBody():
            return message, message.later_fields
    return (message,)


def mutated(datagram, rng):
    content = bytearray(datagram)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 1, 1, 5, 40, 10_000])
        content[start:end] = rng.choice(
            [
                b"",
                b"(",
                b")",
                b'"',
                b" ",
                b"-",
                b"nan",
                b"1e999",
                b"9" * 30,
                b")\0",
                rng.randbytes(3),
            ]
        )
    return bytes(content)


TRAFFIC = ["player7", "player18", "player19", "trainer7", "trainer19"]


@pytest.mark.parametrize("name", TRAFFIC)
def test_every_recorded_object_is_read(name):
    views = 0
    for datagram in recorded(name):
        message, *parts = read_all(datagram)
        assert not isinstance(message, m.Other)
        if isinstance(message, m.See):
            nearest, ball, *groups = parts
            in_view = [one for one in message.landmarks if one.name.islower() and one.distance_m]
            assert nearest == min(in_view, key=lambda one: (one.distance_m, one.name), default=None)
            assert bool(ball) + sum(map(len, groups)) == datagram.count(b"((")
        views += isinstance(message, m.See | m.GlobalView)
    assert views >= 5


def test_positional_parameters_get_the_names_that_later_protocols_use():
    old, new = (parse(recorded(name)[1]).values for name in ("player7", "player19"))
    assert list(old) == list(SERVER_PARAMETERS)
    shared = (old.keys() & new.keys()) - {"half_time"}  # Cycles in one, seconds in the other.
    assert len(shared) > 85
    assert {name: old[name] for name in shared} == {name: new[name] for name in shared}
    assert {name for name in shared if old[name] != SERVER_PARAMETERS[name]} == {"coach"}
    assert {name: new[name] for name in LATER_PARAMETERS} == LATER_PARAMETERS


def test_sight():
    see = parse(
        b'(see 7 ((g r) 13.5 0 0 0) ((F) 3 180) ((b) 22.2 -4 -2.22 0.3) ((p "B" 1 goalie) 6 9'
        b' -0 0.1 170 180 -12 k) ((p "B") 36.6 3) ((P) 1.1 120) ((l r) 13.5 90))\0'
    )
    assert see.cycle == 7
    assert see.ball == m.Sighting("b", 22.2, -4, -2.22, 0.3)
    assert see.landmarks == [m.Sighting("g r", 13.5, 0, 0, 0), m.Sighting("F", 3, 180)]
    assert see.nearest_landmark == see.landmarks[0]
    assert see.lines == [m.Sighting("l r", 13.5, 90)]
    assert see.players == [
        m.PlayerSighting("p", 6, 9, 0, 0.1, 170, 180, -12, "B", 1, goalie=True, kicking=True),
        m.PlayerSighting("p", 36.6, 3, team="B"),
        m.PlayerSighting("P", 1.1, 120),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(init r 3 play_on)", m.Joined("r", 3, "play_on")),
        ("(init ok)", m.Joined()),
        ("(hear 1 referee play_on)", m.Hear(1, "referee", "play_on")),
        ("(hear referee 1 play_on)", m.Hear(1, "referee", "play_on")),
        ('(hear 2 -9 our 4 "a (b")', m.Hear(2, "our", "a (b", -9, 4)),
        ('(hear 2 9 opp "hi")', m.Hear(2, "opp", "hi", 9)),
        ('(hear 1 (p "A" 1) "hi")', m.Hear(1, "player", "hi", number=1, team="A")),
        ("(ok check_ball 1 in_field)", m.Ok("check_ball", ["1", "in_field"])),
        ("(error no_more_team)", m.Error("no_more_team")),
        ("(score 5 1 0)", m.Score(5, 1, 0)),
        ("(error no team with name C)", m.Error("no team with name C")),
        ('(hear 2 -9 "our 4")', m.Hear(2, "player", "our 4", -9)),
        ("(hear 2 our 4)", m.Hear(2, "our", "", number=4)),
        ("(hear 2 opp)", m.Hear(2, "opp", "")),
        ("(hear 9 referee training 3)", m.Hear(9, "referee", "training 3")),
        ("(change_player_type 3 12)", m.Substitution(True, 3, 12)),
        ("(change_player_type 3)", m.Substitution(False, 3)),
        ("(change_player_type r 3 goalie)", m.GoalieChange("r", 3)),
        (
            '(server_param (team_l_start "sh -c "go (now)"")(fixed_teamname_l "12")(port 7))',
            m.Parameters(
                "server_param",
                {"team_l_start": 'sh -c "go (now)"', "fixed_teamname_l": "12", "port": 7},
            ),
        ),
    ],
)
def test_short_messages(text, message):
    assert parse(text.encode() + b"\0") == message


def test_the_trainer_sees_pointing_tackles_and_cards():
    view = parse(
        b'(see_global 4 ((b) 0 0 0 0) ((p "A" 1) 1 2 0 0 30 5 -60 t y) ((p "B" 2) 3 4 0 0 0 0 f))\0'
    )
    assert view.players == [
        m.PlayerState(1, 2, 0, 0, 30, 5, "A", 1, False, -60, tackling=True, card="yellow"),
        m.PlayerState(3, 4, 0, 0, 0, 0, "B", 2, False, fouled=True),
    ]


def test_a_cut_datagram_is_never_taken_for_a_whole_one():
    for datagram in recorded("player7")[-12:]:
        for length in range(len(datagram)):
            with pytest.raises(ProtocolError):
                parse(datagram[:length])


@pytest.mark.parametrize(
    ("datagram", "cause"),
    [(b"(" * 50 + b")" * 50 + b"\0", "nests deeper"), (b"(ok " + b"a" * 9000 + b")\0", "longer")],
)
def test_limits(datagram, cause):
    with pytest.raises(ProtocolError, match=cause):
        parse(datagram)


def fuzz(count):
    rng, refused = random.Random(0), 0
    corpus = [datagram for name in TRAFFIC for datagram in recorded(name)]
    for _ in range(count):
        try:
            read_all(mutated(rng.choice(corpus), rng))
        except ProtocolError:
            refused += 1
    return refused


def test_damaged_traffic_gives_only_values_or_protocol_errors():
    assert 10_000 < fuzz(30_000) < 30_000


words = st.sampled_from(["hear", "see", "init", "ok", "referee", "1", "-2.5", "p", '"A"', "our"])
expressions = st.recursive(words, lambda inner: st.lists(inner).map(lambda x: f"({' '.join(x)})"))


@given(st.binary() | expressions.map(lambda text: text.encode() + b"\0"))
def test_any_datagram_gives_a_message_or_a_protocol_error(datagram):
    try:
        message = read_all(datagram)[0]
    except ProtocolError:
        return
    assert isinstance(message, m.Message)


numbers = st.integers(-1_800_000, 1_800_000).map(lambda number: number / 10_000)


@given(
    st.lists(
        st.builds(c.Dash, numbers, st.none() | numbers)
        | st.builds(c.DashLegs, numbers, numbers, numbers, numbers)
        | st.builds(c.Kick, numbers, numbers)
        | st.builds(c.Turn, numbers)
        | st.builds(c.TurnNeck, numbers)
        | st.builds(c.Move, numbers, numbers)
        | st.builds(c.Catch, numbers)
        | st.builds(c.ChangeView)
        | st.sampled_from([c.Say("a (b)"), c.Done(), c.AskBody(), c.Init("T", 7, True), c.Bye()])
    )
)
def test_player_commands_survive_the_wire(commands):
    assert list(parse_commands(encode(*commands), False)) == commands


@pytest.mark.parametrize(
    ("command", "wire"),
    [
        (c.MoveBall(1, -2.5), "(move (ball) 1 -2.5 0 0 0)"),
        (c.MovePlayer("A", 2, 10, 0, 90), "(move (player A 2) 10 0 90)"),
        (c.MovePlayer("A.b", 2, 1, 0, 0, 0.5, 0), "(move (player A.b 2) 1 0 0 0.5 0)"),
        (c.ChangeMode("play_on"), "(change_mode play_on)"),
        (c.Init(None, 19), "(init (version 19))"),
        (c.Announce("two words"), "(say two words)"),
    ],
)
def test_trainer_commands(command, wire):
    assert command.wire() == wire
    assert parse_commands(encode(command, c.Done()), True) == (command,)


@pytest.mark.parametrize(
    "command",
    [
        c.Turn(float("nan")),
        c.Dash(3e9),
        c.Say('a")(bye'),
        c.Init("a b", 7),
        c.Init("a*b", 7),
        c.ChangeMode("a)(b"),
        c.MovePlayer("A", 1, 0, 0, None, 1, 1),
        c.MovePlayer("A", 1, 0, 0, 90, None, 1),
        c.MovePlayer("A", 1, 0, 0, 90, 1),
        c.AttentionTo("our"),
        c.AttentionTo("off", 2),
    ],
)
def test_what_would_corrupt_the_wire_is_refused(command):
    with pytest.raises(CommandError):
        encode(command)
