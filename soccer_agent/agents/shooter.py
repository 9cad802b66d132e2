"""The shooter: kicks straight ahead in the cycle after the trainer's cue."""

from soccer_agent.agents.cue import cues
from soccer_agent.client import PlayerClient
from soccer_agent.protocol.commands import ChangeView, Command, Kick


async def play_shooter(client: PlayerClient) -> None:
    kick_cycle, power = -1, 0.0
    async for senses in client:
        for cue in cues(senses.messages):
            kick_cycle, power = cue.kick_cycle, cue.power
        commands: list[Command] = []
        if senses.cycle == kick_cycle and power:
            commands.append(Kick(power, 0))
        if senses.body.view_width != "wide":
            commands.append(ChangeView("wide", "high"))  # The fewest sights for the server to send.
        client.act(*commands)
