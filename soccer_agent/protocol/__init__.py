"""The rcssserver wire protocol (versions 7, 18 and 19) as values, with no I/O.

`parse` turns a datagram from the server into one of `messages`; `encode` turns `commands` into a
datagram for it.
"""

from soccer_agent.protocol import commands, messages
from soccer_agent.protocol.commands import encode
from soccer_agent.protocol.parser import parse
from soccer_agent.protocol.syntax import CommandError, ProtocolError

__all__ = ["CommandError", "ProtocolError", "commands", "encode", "messages", "parse"]
