"""Bring a workbook's chapters up to date, and carry the learner's work across."""
