"""What the course's web apps share: a guarded FastAPI app, progress events, and a server."""

from ..replay import is_replay
from .application import new_app
from .events import event_stream
from .failures import explain
from .server import RunningApp, serve

__all__ = ["RunningApp", "event_stream", "explain", "is_replay", "new_app", "serve"]
