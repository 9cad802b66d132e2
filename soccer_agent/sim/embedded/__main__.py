"""The embedded server without the command-line layer, as the launcher starts it."""

import sys

from soccer_agent.sim.embedded.server import serve

serve(sys.argv[1:])
