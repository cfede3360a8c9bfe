"""The teacher's commands: make slides, and mark homework."""
