"""A player on the client library. With a server running, try `python examples/watcher.py 6000`."""

import asyncio
import sys

from soccer_agent.client import PlayerClient
from soccer_agent.protocol.commands import ChangeView, Turn


async def main(port: int) -> None:
    async with PlayerClient("Watchers", port=port, protocol=19) as player:
        async for senses in player:
            if senses.see and (ball := senses.see.ball):
                print(f"The ball is {ball.distance_m} m away.")
                return
            player.act(ChangeView("narrow"), Turn(40))


asyncio.run(main(int(sys.argv[1])))
