"""Keep each Chinese file in step with its English source."""
