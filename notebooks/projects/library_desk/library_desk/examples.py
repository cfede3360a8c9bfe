"""Worked examples, all invented. A small model follows an example better than a rule.

Each is the texts of a conversation, in which the user and the model take turns.
"""

SOURCES = "Which passages hold the answer?"
EXAMPLES = [
    [
        "What time does the pool shut?",
        '{"job": "look_up", "english": "close hours", "chinese": "泳池 关门"}',
        "(1) bus.txt: The last bus is at 23:00.\n(2) 会所.txt: 泳池 21:30 关门。\n\n"
        "Answer: What time does the pool shut?",
        "The pool closes at 21:30.",
        SOURCES,
        '{"passages": [2]}',
    ],
    [
        "取消演出票最迟是哪天？",
        '{"job": "work_out", "english": "cancel ticket", "chinese": "退票 演出"}',
        "(1) 门票.txt: 演出在 2031-02-20，退票须提前 7 天。\n\n"
        "Today is 2031-01-09. Choose a tool for: 取消演出票最迟是哪天？",
        '{"tool": "days_before", "arguments": "2031-02-20, 7"}',
        "Result: 2031-02-13 (Thursday)\n\n请用中文回答：取消演出票最迟是哪天？",
        "最迟是 2031-02-13。",
        SOURCES,
        '{"passages": [1]}',
    ],
    ["Note that I play the oboe.", '{"job": "remember", "english": "", "chinese": ""}'],
    [
        "What is my passport number?",
        '{"job": "look_up", "english": "passport", "chinese": "护照"}',
        "(1) bus.txt: The pass has the number 5520.\n\nAnswer: What is my passport number?",
        "Your documents do not give a passport number.",
        SOURCES,
        '{"passages": []}',
    ],
    [
        "By what date must I pay the fine?",
        '{"job": "work_out", "english": "fine due", "chinese": "罚款 缴纳"}',
        "(1) fine.txt: Issued on 2031-01-04. Pay within 28 days.\n\n"
        "Today is 2031-01-09. Choose a tool for: By what date must I pay the fine?",
        '{"tool": "days_after", "arguments": "2031-01-04, 28"}',
        "Result: 2031-02-01 (Saturday)\n\nAnswer: By what date must I pay the fine?",
        "By 2031-02-01.",
        SOURCES,
        '{"passages": [1]}',
    ],
]
