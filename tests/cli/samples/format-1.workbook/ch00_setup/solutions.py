"""Solutions for chapter 0, each followed by wrong answers that its checker must catch."""


# %% umbrella_advice
def umbrella_advice(city, day, llm):
    # Our code fetches the fact, because the model sees nothing but the prompt.
    forecast = world.weather(city, day)
    return llm.invoke(f"{forecast}\nDo I need an umbrella?")


# %% umbrella_advice (wrong: does not send the forecast)
def umbrella_advice(city, day, llm):
    return llm.invoke(f"Do I need an umbrella in {city} {day}?")


# %% umbrella_advice (wrong: always sends today's forecast)
def umbrella_advice(city, day, llm):
    return llm.invoke(f"{world.weather(city)}\nDo I need an umbrella?")


# %% hotel_rule
import re


def hotel_rule(request):
    # fullmatch, not search: extra words could change what the question means.
    found = re.fullmatch(r"How much for (\d+) nights? at (\d+) yuan\?", request.user)
    if not found:
        return None  # Not ours. The next rule may know it.
    return f"{int(found[1]) * int(found[2])} yuan"


# %% hotel_rule (wrong: multiplies any two numbers)
import re


def hotel_rule(request):
    numbers = re.findall(r"\d+", request.user)
    return f"{int(numbers[0]) * int(numbers[1])} yuan" if len(numbers) == 2 else None
