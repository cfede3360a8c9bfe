"""The files that a reader fills in, as they are before each milestone."""
