"""Starting and owning servers, and the MQTT bus between agents in separate processes."""
