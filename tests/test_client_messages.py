"""What the clients say and hear: tackles, names, speech, coaches and cards."""

import asyncio

import pytest

from soccer_agent.client import PlayerClient, ServerLostError
from soccer_agent.client.connection import udp_socket
from soccer_agent.protocol import CommandError
from soccer_agent.protocol import commands as c
from soccer_agent.protocol import messages as m
from tests.helpers import needs_real_server
from tests.pitch import LOOPBACK, messages_of, pitch, serving, step


@needs_real_server
@pytest.mark.parametrize("protocol", [7, 19])
def test_a_tackle_ahead_has_full_power_in_every_protocol(protocol):
    async def play(port):
        async with pitch(port, protocol=protocol) as (trainer, player):
            for order in (
                c.ChangeMode("play_on"),
                c.MovePlayer("A", 1, 0, 0, 360),
                c.MoveBall(0.4, 0),
            ):
                await step(trainer, order, player)
            if protocol == 7:
                with pytest.raises(CommandError, match="only straight ahead"):
                    player.act(c.Tackle(40))
            await step(trainer, None, player, c.Tackle(0))
            return (await step(trainer, None, player))[0].view.ball

    with serving("rcssserver", synch_mode="on", tackle_exponent=60) as port:
        assert asyncio.run(play(port)).vx_m > 1.8


@pytest.mark.parametrize("team", ["A.b", "+,/:;<=>?@[\\]^_", "null"])
def test_every_team_name_that_the_server_takes_is_ours_too(server, team):
    async def play(port):
        async with pitch(port, team) as (trainer, player):
            await step(trainer, c.MovePlayer(team, 1, -5, 6, 270), player)
            return (await step(trainer, None, player))[0].view.player_of(team)

    with serving(server, synch_mode="on") as port:
        placed = asyncio.run(play(port))
    assert (placed.team, placed.y_m, placed.body_deg) == (team, 6, -90)


@needs_real_server
def test_a_player_can_stop_listening_to_its_opponents():
    async def play(port):
        async with (
            pitch(port, protocol=19) as (trainer, player),
            PlayerClient("B", port=port, protocol=19) as opponent,
        ):
            talking, senders = asyncio.create_task(chatter(opponent)), []
            for mode in ("on", "off"):
                await step(trainer, None, player, c.Listen(mode, "opp"))
                await messages_of(3, trainer, player)
                _, told = await messages_of(3, trainer, player)
                senders.append({one.sender for one in told if isinstance(one, m.Hear)})
            talking.cancel()
            return senders

    async def chatter(client):
        async for _ in client:
            client.act(c.Say("hello"))

    with serving("rcssserver", synch_mode="on", audio_cut_dist=200) as port:
        assert asyncio.run(play(port)) == [{"opp"}, set()]


def test_speech_that_the_server_would_drop_or_cut_is_refused(server):
    async def play(port):
        async with pitch(port) as (trainer, player):
            for client, speech in ((player, c.Say("a" * 11)), (trainer, c.Announce("b" * 129))):
                with pytest.raises(CommandError, match="msg_size"):
                    client.act(speech)
            _, senses = await step(trainer, c.Announce("b" * 128), player, c.Say("a" * 10))
            return senses.messages + (await messages_of(2, trainer, player))[1]

    with serving(server, synch_mode="on") as port:
        assert {heard.text for heard in asyncio.run(play(port))} == {"a" * 10, "b" * 128}


@needs_real_server
@pytest.mark.parametrize("protocol", [7, 18, 19])
def test_a_coachs_words_a_substitution_and_the_full_state_arrive_whole(protocol):
    deep = "(not " * 12 + "(true)" + ")" * 12
    sayings = [
        '(freeform "go (left")',
        f"(define (definerule Deep direc ({deep} (do our {{1}} (pos (pt 1 2))))))",
    ]

    async def play(port):
        async with pitch(port, protocol=protocol) as (trainer, player):
            await step(trainer, c.Ear("on"), player, c.Clang(), c.Move(-10, 5), c.PointTo(5, 20))
            await messages_of(2, trainer, player)
            with udp_socket() as coach:
                coach.settimeout(5)
                coach.sendto(b"(init A (version 19))\0", (LOOPBACK, port + 2))
                await messages_of(2, trainer, player)
                coach.connect(coach.recvfrom(100)[1])
                for text in [*(f"(say {words})" for words in sayings), "(change_player_type 1 4)"]:
                    coach.send(f"{text}\0".encode())
                told = await messages_of(6, trainer, player)
            assert trainer.garbled == player.garbled == 0
            return told

    with serving("rcssserver", synch_mode="on", fullstate_l="on") as port:
        to_trainer, to_player = asyncio.run(play(port))
    for messages in (to_trainer, to_player):
        freeform, rule = (heard.text for heard in messages if type(heard) is m.Hear)
        assert freeform == sayings[0]
        assert rule.startswith("(define (definerule Deep")
        assert deep in rule
    assert m.Substitution(True, 1, 4) in to_player
    state = [message for message in to_player if type(message) is m.FullState][-1]
    (me,) = state.players
    assert (state.play_mode, me.side, me.x_m, me.y_m) == ("before_kick_off", "l", -10, 5)
    assert (state.score, me.player_type) == ((None, None) if protocol == 7 else ((0, 0), 4))


@needs_real_server
def test_a_red_card_is_named():
    async def play(port):
        async with pitch(port) as (trainer, player):
            with udp_socket() as referee:
                referee.settimeout(5)
                referee.sendto(b"(dispinit version 4)\0", (LOOPBACK, port))
                referee.connect(referee.recvfrom(100)[1])
                referee.send(b"(dispcard 1 1 red)\0")
                await messages_of(10, trainer, player)

    with serving("rcssserver") as port, pytest.raises(ServerLostError, match="red card"):
        asyncio.run(play(port))
