"""Tasks whose message is longer than the window: a pasted list of tracks, and a question on it."""

import sqlite3

from .record_tasks import ONE_OF_ITS_NAME, rows_for
from .tasks import Dice, Task, Words, task_id

LINES = 700
TRACKS = (
    "SELECT TrackId AS record, Track.Name AS name, Artist.Name AS artist FROM Track "
    f"JOIN Album USING (AlbumId) JOIN Artist USING (ArtistId) WHERE {ONE_OF_ITS_NAME}"
)
LINE = Words("{name} | {artist} | {plays} plays", "{name} | {artist} | 播放 {plays} 次")
# Each message, and the blank that holds its answer.
KINDS = [
    (
        Words(
            'Here is my listening history.\n{lines}\nHow many times have I played "{one}"?',
            "这是我的播放记录。\n{lines}\n《{one}》我播放了多少次？",
        ),
        "plays",
    ),
    (
        Words(
            'How many plays do "{one}" and "{two}" have together, in this list?\n{lines}',
            "在下面的列表里，《{one}》和《{two}》一共播放了多少次？\n{lines}",
        ),
        "both",
    ),
]
EXAM_ONLY_KINDS = [
    (
        Words(
            "My player exported this.\n{lines}\nWhich of these tracks have I played most?",
            "这是播放器导出的列表。\n{lines}\n其中我播放最多的是哪首曲目？",
        ),
        "favourite",
    ),
]


def long_tasks(db: sqlite3.Connection, dice: Dice) -> list[Task]:
    tasks, every = [], rows_for(TRACKS, db, dice)
    for place, (language, (words, answer)) in enumerate(dice.deal(KINDS, EXAM_ONLY_KINDS)):
        counts = dice.shuffled(range(1, 1000))
        tracks = dice.shuffled(every)[:LINES]
        rows = [track | {"plays": plays} for track, plays in zip(tracks, counts, strict=False)]
        one, two = dice.shuffled(rows)[:2]
        values = {
            "lines": "\n".join(LINE.fill(language, row) for row in rows),
            "one": one["name"],
            "two": two["name"],
            "plays": one["plays"],
            "both": one["plays"] + two["plays"],
            "favourite": max(rows, key=lambda row: row["plays"])["name"],
        }
        id = task_id("long", language, place)
        tasks.append(Task(id, words.fill(language, values), str(values[answer])))
    return tasks
