"""Where trials are played, as `--server` names it."""

import os
import re
import shlex
import shutil
from typing import Literal, Self

from msgspec import Struct

from soccer_agent.errors import InputError
from soccer_agent.protocol.commands import check_protocol

MQTT_PORT = 1883

_ADDRESS = re.compile(r"(mqtt://)?([-\w.]+)(?::([0-9]{1,5}))?", re.ASCII)


def real_server_command() -> list[str]:
    return shlex.split(os.environ.get("RCSSSERVER") or "rcssserver")


class Venue(Struct, frozen=True):
    """`host` and `port` are an attached server's, or a league's broker's."""

    kind: Literal["rcssserver", "embedded", "batch", "attached", "league"]
    protocol: int = 7
    real_time: bool = False
    host: str = "127.0.0.1"
    port: int = 0

    @classmethod
    def parse(cls, name: str = "auto", protocol: int = 7, real_time: bool = False) -> Self:
        check_protocol(protocol)
        program = real_server_command()[0]
        if name == "auto":  # A server that the user has named is never silently replaced.
            found = shutil.which(program) or os.environ.get("RCSSSERVER")
            name = "rcssserver" if found else "embedded"
        if name == "rcssserver":
            if not shutil.which(program):
                raise InputError(
                    f"the real server '{program}' was not found: put rcssserver on PATH,"
                    " name it in $RCSSSERVER, or use --server embedded"
                )
            return cls("rcssserver", protocol, real_time)
        if name == "embedded":
            return cls("embedded", protocol, real_time)
        if real_time:
            raise InputError("--real-time applies only to a server that we start")
        if name == "batch":
            return cls("batch", protocol)
        address = _ADDRESS.fullmatch(name)
        if not address or not (address[1] or address[3]) or not 0 < int(address[3] or 1) < 65535:
            raise InputError(
                f"no server is called '{name}'; give auto, rcssserver, embedded, batch, HOST:PORT"
                " or mqtt://HOST[:PORT]"
            )
        kind: Literal["league", "attached"] = "league" if address[1] else "attached"
        return cls(kind, protocol, host=address[2], port=int(address[3] or MQTT_PORT))
