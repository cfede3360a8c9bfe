"""The learner's commands: open the workbook, start an app, serve the mock."""
