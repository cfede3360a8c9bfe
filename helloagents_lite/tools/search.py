"""Search your own documents, or the web once a service is configured."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import httpx2

from ..config import is_loopback, search_settings
from ..errors import ConfigError, ToolError
from ..keys import remember_key
from .base import BaseTool

RESULTS = 3
SNIPPET = 600  # characters
MAX_QUERY = 1_000
TIMEOUT = 20
SERVICES = {
    "tavily": "https://api.tavily.com/search",
    "bocha": "https://api.bochaai.com/v1/web-search",  # reachable from mainland China
}


class Hit(NamedTuple):
    source: str
    text: str


class SearchTool(BaseTool):
    """The tool `search`: looks in `corpus`, or on the web if `SEARCH_SERVICE` is set.

    Args:
        corpus: Documents by title, in English or Chinese. Blank lines divide them into passages.
        web: If false, stay with the corpus whatever is configured.
    """

    name = "search"

    def __init__(self, corpus: Mapping[str, str] | None = None, *, web: bool = True) -> None:
        service, key, url = search_settings() if web else ("", "", "")
        if not service and corpus is None:
            raise ConfigError("Give a corpus, or set SEARCH_SERVICE and SEARCH_API_KEY in .env.")
        self._index = WebSearch(service, key, url) if service else LocalSearch(corpus or {})
        where = "the web" if service else "the documents"
        self.description = f"Search {where} by keywords, and get the best passages with sources."

    def run(self, query: str) -> str:
        """Return the best passages, each after its source."""
        if not 0 < len(query.strip()) <= MAX_QUERY:
            raise ToolError(f"Give a few keywords, up to {MAX_QUERY} characters in all.")
        hits = self._index.search(query)[:RESULTS]
        found = "\n".join(f"[{hit.source}] {hit.text}" for hit in hits)
        return found or "Nothing was found. Try other keywords."


def keywords(text: str) -> set[str]:
    """Words; and for Chinese, which has no spaces, each character and each pair of neighbours."""
    words = re.findall(r"[^\W_\u4e00-\u9fff]+|[\u4e00-\u9fff]", text.casefold())
    pairs = re.findall(r"(?=([\u4e00-\u9fff]{2}))", text)
    return {*(word.removesuffix("s") for word in words), *pairs}


class LocalSearch:
    """Ranks passages by the keywords that they share with the query. Rare ones count for more."""

    def __init__(self, corpus: Mapping[str, str]) -> None:
        self.passages = [
            Hit(title, passage.strip())
            for title, text in corpus.items()
            for paragraph in re.split(r"\n\s*\n", text)
            for passage in re.findall(
                rf"(?s).{{1,{SNIPPET}}}(?:(?<=[\s。])|\Z)|.{{{SNIPPET}}}", paragraph
            )
        ]
        self.holders: defaultdict[str, list[int]] = defaultdict(list)
        for number, passage in enumerate(self.passages):
            for word in keywords(" ".join(passage)):
                self.holders[word].append(number)

    def search(self, query: str) -> list[Hit]:
        scores: defaultdict[int, float] = defaultdict(float)
        for word in sorted(keywords(query) & self.holders.keys()):
            rarity = math.log(1 + len(self.passages) / len(self.holders[word]))
            for number in self.holders[word]:
                scores[number] += rarity
        return [self.passages[n] for n in sorted(scores, key=lambda n: (-scores[n], n))]


class WebSearch:
    """Asks one of `SERVICES`."""

    def __init__(self, service: str, key: str, url: str) -> None:
        if service not in SERVICES or not re.fullmatch(r"[!-~]+", key):
            raise ConfigError(
                f"SEARCH_SERVICE is {' or '.join(SERVICES)}, and SEARCH_API_KEY, in the same "
                "place, is your key for it."
            )
        remember_key(key)
        self.service, self.key, self.url = service, key, url or SERVICES[service]

    def search(self, query: str) -> list[Hit]:
        count = "max_results" if self.service == "tavily" else "count"
        try:
            response = httpx2.post(
                self.url,
                json={"query": query, count: RESULTS},
                headers={"Authorization": f"Bearer {self.key}"},
                timeout=TIMEOUT,
                trust_env=not is_loopback(self.url),
            )
            body = response.raise_for_status().json()
            if self.service == "tavily":
                return [Hit(page["url"], page["content"][:SNIPPET]) for page in body["results"]]
            pages = (body["data"]["webPages"] or {}).get("value") or []
            return [Hit(page["url"], page["snippet"][:SNIPPET]) for page in pages]
        except httpx2.HTTPStatusError as error:
            cause = f"HTTP {error.response.status_code}. Check SEARCH_API_KEY and its quota."
        except httpx2.HTTPError as error:
            cause = f"{type(error).__name__}. Check the network, or try again."
        except (ValueError, KeyError, TypeError):
            cause = "its reply had no results in it. Check SEARCH_SERVICE."
        raise ToolError(f"The search on {self.service} failed: {cause}")
