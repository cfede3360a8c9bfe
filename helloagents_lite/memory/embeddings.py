"""Two ways to turn texts into vectors: a server, or a model on this computer."""

import threading
from collections.abc import Callable, Sequence
from itertools import count, islice
from typing import Any

from ..config import check_settings, find_settings
from ..errors import ConfigError, HelloAgentsError, LLMError
from ..llm.client import back_off
from ..llm.failures import TemporaryError
from ..llm.transport import Transport
from .text import chunks

Embed = Callable[[list[str]], Any]  # gives a list of vectors, or an array
Vector = list[float]

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCH = 10  # texts in a request: the lowest limit that we know of, DashScope's
LONGEST = 2_000  # characters in one input, well under the usual 8,192 tokens


class OpenAIEmbedder:
    """Embeddings from any OpenAI-compatible `/embeddings` endpoint. Call it with a list of texts.

    Args:
        model: The id of an embedding model, which is not a chat model.
        api_key: The key. Without it and `base_url`, your chat provider's pair is used.
        base_url: The server's address.
        timeout: Seconds to wait for a reply.
    """

    def __init__(
        self,
        model: str,
        api_key: str | None = None,
        base_url: str | None = None,
        timeout: float = 120,
    ) -> None:
        if not model.strip():
            raise ConfigError("Give the id of an embedding model.")
        self._config = check_settings(
            find_settings(model=model, api_key=api_key, base_url=base_url)
        )
        self._transport = Transport(self._config, timeout)

    def __call__(self, texts: Sequence[str]) -> list[Vector]:
        return embed_in_pieces(texts, lambda text: LONGEST, self._embed)

    def _embed(self, texts: list[str]) -> list[Vector]:
        return [v for i in range(0, len(texts), BATCH) for v in self._request(texts[i : i + BATCH])]

    def _request(self, texts: list[str]) -> list[Vector]:
        body = {"model": self._config.model, "input": texts, "encoding_format": "float"}
        try:
            for retries in count():
                try:
                    [items] = self._transport.send(body, "embeddings")
                    break
                except TemporaryError as error:
                    back_off(error, retries)
            # A server may answer out of order, and may leave out an index of 0.
            ordered = sorted(items["data"], key=lambda item: item.get("index") or 0)
            vectors = [[float(number) for number in item["embedding"]] for item in ordered]
            if len(vectors) == len(texts):
                return vectors
            cause = f"it sent {len(vectors)} vectors for {len(texts)} texts."
        except LLMError as error:
            cause = str(error)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            cause = "its reply has another form."
        raise LLMError(
            f"Got no vectors from {self._config.base_url}: {cause}\nCheck the embedder's model, "
            "api_key and base_url. Some chat providers have no embedding models."
        )


class LocalEmbedder:
    """Embeddings from a sentence-transformers model. Call it with a list of texts.

    Args:
        model: A name on Hugging Face, or a folder. The default knows English and Chinese, and is
            a download of about 500 MB.
    """

    def __init__(self, model: str = MULTILINGUAL) -> None:
        try:
            from sentence_transformers import SentenceTransformer  # takes seconds to import
        except ImportError:
            raise ConfigError(
                "A local embedding model needs sentence-transformers. Run `python start.py --all`."
            ) from None
        try:
            self._model = SentenceTransformer(model)
        except OSError as error:
            raise ConfigError(
                f"Cannot load {model}. Check its name. If huggingface.co is out of reach, set "
                "HF_ENDPOINT to a mirror, or give the path of a folder that holds the model."
            ) from error
        self._lock = threading.Lock()  # Its tokenizer cannot serve two threads at once.

    def __call__(self, texts: Sequence[str]) -> list[Vector]:
        with self._lock:
            return embed_in_pieces(texts, self._characters_that_fit, self._embed)

    def _embed(self, texts: list[str]) -> list[Vector]:
        vectors = self._model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
        return list(vectors.tolist())

    def _characters_that_fit(self, text: str) -> int:
        tokens = len(self._model.tokenizer(text, verbose=False)["input_ids"])
        limit = self._model.max_seq_length or tokens
        return len(text) if tokens <= limit else max(1, int(0.9 * len(text) * limit / tokens))


def embed_in_pieces(texts: Sequence[str], size: Callable[[str], int], embed: Embed) -> list[Vector]:
    """A model cuts or refuses a long text. So embed it in pieces, and take their mean."""
    if isinstance(texts, str):
        raise TypeError("Give a list of texts, as in embed([text]).")
    if not all(text.strip() for text in texts):
        raise HelloAgentsError("An empty text has no embedding. Leave it out.")
    groups = [list(chunks(text, size(text))) for text in texts]
    vectors = iter(embed([piece for group in groups for piece in group]) if groups else [])
    return [
        [sum(column) / len(group) for column in zip(*islice(vectors, len(group)), strict=True)]
        for group in groups
    ]
