"""The author's commands: start, check, refresh and translate a lesson."""
