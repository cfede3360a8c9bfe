"""`grade`: run a folder of submitted notebooks, and write their marks."""
