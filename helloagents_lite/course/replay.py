"""A client for a recording, which tells an app's page when the recording has no reply."""

from collections.abc import Generator

from ..config import Config
from ..errors import LLMError
from ..llm import HelloAgentsLLM
from ..llm.transport import Transport
from ..messages import Json
from ..mock import Request
from ..mock.recording import Recording
from . import language
from .catalogue import say

RECORDED = "recorded "  # before the id of the model that is replayed
TIMEOUT = 600  # While a recording is being made, a reply takes as long as the model does.


def is_replay(llm: HelloAgentsLLM) -> bool:
    """Return whether this client answers from a recording, as under `app NAME --replay`."""
    return llm.config.model.startswith(RECORDED)


class ReplayLLM(HelloAgentsLLM):
    def __init__(self, recording: Recording, url: str) -> None:
        config = Config(model=RECORDED + recording.model, base_url=url, api_key="mock")
        super().__init__(config=config)
        self._transport = ReplayTransport(config, recording)


class ReplayTransport(Transport):
    """A lesson gets the mock's notice as a reply. An app would show that as the model's."""

    def __init__(self, config: Config, recording: Recording) -> None:
        super().__init__(config, TIMEOUT)
        self.recording = recording

    def send(self, body: Json, path: str = "chat/completions") -> Generator[Json, None, None]:
        if language.PAGE.get() and not self.recording.live and not self.recording(Request(body)):
            raise LLMError(
                say(
                    "This is a replay, and the recording has no reply to that. Choose one of the "
                    "recorded examples, or connect a model with `python start.py model` and start "
                    "the app without --replay."
                )
            )
        return super().send(body, path)
