"""Five agents, on one base and with one kind of result. The package itself exports them."""
