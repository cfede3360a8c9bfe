"""Checkers and hints for chapter 0."""

from helloagents_lite.course import Mock, Request, world
from helloagents_lite.course.checking import case, exercise, expect, expect_that


@exercise(
    "The model knows only what is in the prompt. Which function gives you the forecast?",
    "`world.weather(city, day)` returns text. Put it into an f-string, before your question.",
    "Pass that string to `llm.invoke`, and `return` what comes back.",
)
def umbrella_advice(answer):
    for city, day, reply in [
        ("Chengdu", "today", "Yes, take one."),
        ("Chengdu", "tomorrow", "No, leave it at home."),
        ("上海", "tomorrow", "要带伞。"),
    ]:
        mock = Mock([lambda request, reply=reply: reply], max_requests=5)
        with mock, case(f"umbrella_advice({city!r}, {day!r}, llm)"):
            got = answer(city, day, mock.llm)
            expect_that(
                len(mock.requests) == 1,
                "1 request to the model",
                len(mock.requests),
                tip="Call `invoke` once, on the `llm` that your function is given.",
            )
            prompt, forecast = mock.requests[0].text, world.weather(city, day)
            expect_that(
                forecast in prompt,
                f"a prompt that contains {forecast!r}",
                prompt,
                tip="The model cannot look it up. Send the forecast for this city and this day.",
            )
            expect_that(
                "umbrella" in prompt.lower() or "伞" in prompt,
                "a prompt with the word umbrella (or 伞)",
                prompt,
                tip="The model has the facts. Now ask it the question.",
            )
            expect(got, reply, tip="Return the model's reply unchanged. `print` returns nothing.")


@exercise(
    "Start from `greet` above: match the whole message, and return `None` if it does not match.",
    r"Put `(\d+)` in place of each number, and read them from `found[1]` and `found[2]`. "
    "Without patterns, `request.user.split()` gives you the words.",
    "What you capture is text. Turn it into numbers with `int` before you multiply.",
)
def hotel_rule(answer):
    compute = "Multiply the two numbers in the message, and return text that ends in yuan."
    recognise = r"Your rule did not recognise this message. In a pattern, a question mark is \?"
    decline = "This is another question, so any total would be a guess. Return None."
    for message, reply, tip in [
        ("How much for 3 nights at 200 yuan?", "600 yuan", compute),
        ("How much for 12 nights at 85 yuan?", "1020 yuan", compute),
        ("How much for 1 night at 450 yuan?", "450 yuan", "One night has no s."),
        ("Say hello to a traveller in Chengdu.", None, decline),
        ("How much for 2 tickets at 60 yuan?", None, decline),
        ("How much for 3 nights at 200 dollars?", None, decline),
        ("How much for some nights at 200 yuan?", None, decline),
        ("How much for 3 nights at 200 yuan? I get half off.", None, decline),
    ]:
        with case(f"the message {message!r}"):
            request = Request({"messages": [{"role": "user", "content": message}]})
            got = answer(request)
            expect(got, reply, recognise if got is None and tip == compute else tip)
