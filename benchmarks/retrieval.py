"""How well `KnowledgeBase` finds passages, and how it scales.

python benchmarks/retrieval.py accuracy            # CMRC 2018, words only
python benchmarks/retrieval.py accuracy --dense    # and with the local embedding model
python benchmarks/retrieval.py scale               # 10,000 and 100,000 chunks
"""

import argparse
import json
import math
import random
import re
import sqlite3
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from helloagents_lite.course import dataset
from helloagents_lite.memory import KnowledgeBase, LocalEmbedder
from helloagents_lite.words import match_any

CMRC = "cmrc2018/cmrc2018_dev.json"
WIDTH = 384  # numbers in a vector, as from the local model
CHUNKS_IN_A_DOCUMENT = 20
QUERIES = 60


def load(path: Path) -> tuple[list[str], list[tuple[str, int]]]:
    """The passages, and each question with the number of its passage."""
    entries = json.loads(path.read_text(encoding="utf-8"))
    questions = [(q["query_text"], n) for n, entry in enumerate(entries) for q in entry["qas"]]
    return [entry["context_text"] for entry in entries], questions


def bigram_bm25(passages: list[str]) -> Callable[[str], list[int]]:
    """The baseline: textbook BM25 (k1 = 1.2, b = 0.75) on pairs of characters."""

    def pairs(text: str) -> list[str]:
        return re.findall(r"(?=(\w\w))", text.lower())

    counts = [Counter(pairs(passage)) for passage in passages]
    mean = statistics.mean(count.total() for count in counts)
    postings: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for number, count in enumerate(counts):
        damping = 1.2 * (0.25 + 0.75 * count.total() / mean)
        for pair, times in count.items():
            postings[pair][number] = times * 2.2 / (times + damping)

    def search(query: str) -> list[int]:
        scores: defaultdict[int, float] = defaultdict(float)
        for pair in dict.fromkeys(pairs(query)):
            holders = len(postings[pair])
            rarity = math.log(1 + (len(passages) - holders + 0.5) / (holders + 0.5))
            for number, weight in postings[pair].items():
                scores[number] += rarity * weight
        return sorted(scores, key=lambda number: -scores[number])

    return search


def searcher(passages: list[str], embed: Any = None) -> Callable[[str], list[int]]:
    kb = KnowledgeBase(embed=embed)
    # A source is searched as a title, so we give none.
    numbers = {kb.add_text(passage): number for number, passage in enumerate(passages)}
    return lambda query: list(dict.fromkeys(numbers[hit.source] for hit in kb.search(query, 50)))


def accuracy(path: Path, dense: bool) -> None:
    passages, questions = load(path)
    searches = {"character-bigram BM25": bigram_bm25(passages), "words": searcher(passages)}
    if dense:
        model, known = LocalEmbedder(), dict[str, list[float]]()

        def embed(texts: list[str]) -> list[list[float]]:
            new = [text for text in texts if text not in known]
            known.update(zip(new, model(new), strict=True))
            return [known[text] for text in texts]

        embed([question for question, _ in questions])  # in batches, which is quicker
        matrix = np.array(embed([passage.strip() for passage in passages]))
        matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)

        def rank_fusion(query: str) -> list[int]:
            scores: defaultdict[int, float] = defaultdict(float)
            for name in ("words", "dense"):
                for rank, number in enumerate(searches[name](query), 1):
                    scores[number] += 1 / (60 + rank)
            return sorted(scores, key=lambda number: -scores[number])

        searches["dense"] = lambda query: np.argsort(-(matrix @ known[query]))[:50].tolist()
        searches["hybrid (KnowledgeBase)"] = searcher(passages, embed)
        searches["hybrid (rank fusion)"] = rank_fusion
    print(f"{len(passages)} passages, {len(questions)} questions\n{'':24}first  first five")
    for name, search in searches.items():
        found = [(search(question)[:5], right) for question, right in questions]
        first = statistics.mean(top[:1] == [right] for top, right in found)
        five = statistics.mean(right in top for top, right in found)
        print(f"{name:23}{first:6.1%}{five:12.1%}", flush=True)


def documents(passages: list[str]) -> Iterator[str]:
    """Endless documents of CMRC's sentences, shuffled. A paragraph fills about one chunk."""
    sentences = [s for passage in passages for s in re.findall(r"[^。]{5,150}。", passage)]
    chance = random.Random(0)
    while True:
        paragraphs = [""] * CHUNKS_IN_A_DOCUMENT
        for number in range(CHUNKS_IN_A_DOCUMENT):
            while len(paragraphs[number]) <= 500:
                paragraphs[number] += chance.choice(sentences)
        yield "\n\n".join(paragraphs)


def random_vectors(texts: list[str]) -> Any:
    """Stands in for a model, whose own time is not ours. One text always gets one vector."""
    seeds = [int.from_bytes(text.encode()[:64]) for text in texts]
    return [np.random.default_rng(seed).standard_normal(WIDTH, np.float32) for seed in seeds]


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def scale_row(path: Path, size: int) -> str:
    passages, questions = load(path)
    queries = [question for question, _ in random.Random(0).sample(questions, QUERIES)]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "kb.sqlite")
        with KnowledgeBase(file, random_vectors) as kb, closing(sqlite3.connect(file)) as db:
            texts = documents(passages)
            count = size // CHUNKS_IN_A_DOCUMENT
            indexing = sum(cpu_seconds(kb.add_text, next(texts), f"d{n}") for n in range(count))
            kb.search(queries[0])  # loads the vectors
            megabytes = peak_bytes() / 1e6
            matrix = np.random.default_rng(0).standard_normal((len(kb), WIDTH), np.float32)

            def bare(match: str) -> None:
                select = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words) LIMIT 5"
                db.execute(select, (match,)).fetchall()
                np.argpartition(-(matrix @ matrix[0]), 5)

            ours = floor = 0.0
            for query in queries:  # in turn, so that a busy moment slows both
                floor += cpu_seconds(bare, match_any(query, singles=False))
                ours += cpu_seconds(kb.search, query)
            chunks, size_on_disk = len(kb), file.stat().st_size
            removing = cpu_seconds(kb.remove, "d0")
            return (
                f"{chunks:7,} chunks: indexing {1000 * indexing / chunks:.2f} ms a chunk; search "
                f"{1000 * ours / QUERIES:.1f} ms, bare {1000 * floor / QUERIES:.1f} ms, ratio "
                f"{ours / floor:.2f}; peak {megabytes:.0f} MB; "
                f"file {size_on_disk / 1e6:.0f} MB; removing one document {1000 * removing:.0f} ms"
            )


def peak_bytes() -> int:
    if psutil.WINDOWS:
        return int(psutil.Process().memory_info().peak_wset)
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if psutil.MACOS else 1024)


def scale(path: Path, sizes: list[int]) -> None:
    print("Hybrid search, in CPU time. Bare is one FTS5 query and one numpy scan.")
    for size in sizes:  # each in a fresh process, which has its own peak
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            print(pool.submit(scale_row, path, size).result(), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure KnowledgeBase.")
    parser.add_argument("what", choices=["accuracy", "scale"])
    parser.add_argument("--file", type=Path, help="another split of CMRC 2018, in the same form")
    parser.add_argument("--dense", action="store_true", help="embed too; takes minutes on a CPU")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    options = parser.parse_args()
    if options.what == "accuracy":
        accuracy(options.file or dataset(CMRC), options.dense)
    else:
        scale(options.file or dataset(CMRC), options.sizes)
