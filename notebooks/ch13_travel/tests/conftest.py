import pytest


@pytest.fixture(scope="session")
def servers():
    """The two real MCP server processes, on a Saturday evening."""
    from travel_app.grading import ASKED_AT  # The package is on the path only by now.
    from travel_app.servers import Servers

    with Servers(now=ASKED_AT) as running:
        yield running
