"""Playing soccer: the protocol, the clients, the simulator, the policies and the agents."""
