"""Your agent. `agent.py` puts it together, and each milestone fills in a file or two."""
