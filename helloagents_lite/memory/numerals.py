"""The number of a list's item, as a reader sees it and cites it."""

import re

ROMAN = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
SERIES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "chineseLegalSimplified": "壹贰叁肆伍陆柒捌玖拾",
    "ideographLegalTraditional": "壹貳參肆伍陸柒捌玖拾",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
}


def numeral(number: int, style: str) -> str:
    """`style` is anydoc's name, such as upper_roman, or Word's, such as chineseCounting."""
    series, text = SERIES.get(style.removesuffix("Chinese"), ""), str(number)
    if 0 < number <= len(series):
        text = series[number - 1]
    elif 0 < number < 10_000 and re.search("Counting|Legal|ideographDigital", style):
        places = zip(f"{number:04}", ["千", "百", "十", ""], strict=True)
        spoken = "".join("零一二三四五六七八九"[int(d)] + unit * (d != "0") for d, unit in places)
        text = re.sub("^一十", "十", re.sub("零+", "零", spoken).strip("零"))
    elif 0 < number < 260 and style.endswith("alpha"):
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif 0 < number < 40 and style.endswith("roman"):
        text = "x" * (number // 10) + ROMAN[number % 10]
    return text.upper() if style.startswith("upper") else text
