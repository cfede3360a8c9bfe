"""Chapter 3's solutions. Each section runs among its notebook's names."""


# %% with_top_k
def with_top_k(probabilities, k):
    likeliest = sorted(probabilities, key=probabilities.get, reverse=True)[:k]
    # What we dropped leaves a gap, so the rest must be scaled up.
    return normalize({token: probabilities[token] for token in likeliest})


# %% with_top_k (wrong: takes the first k, not the likeliest)
def with_top_k(probabilities, k):
    return normalize(dict(list(probabilities.items())[:k]))


# %% whole_characters
def whole_characters(tokens):
    pieces, waiting = [], b""
    for token in tokens:
        waiting += token
        try:
            pieces.append(waiting.decode("utf-8"))
        except UnicodeDecodeError:
            continue  # The rest of the character is in a later token.
        waiting = b""
    return pieces


# %% whole_characters (wrong: throws the parts of characters away)
def whole_characters(tokens):
    return [text for token in tokens if (text := token.decode(errors="ignore"))]


# %% back_off
def back_off(models, tokens):
    for model in sorted(models, key=lambda model: model.n, reverse=True):
        prediction = model.predict(tokens)
        if prediction:  # An empty dict means that this model never saw the context.
            return prediction
    return {}


# %% back_off (wrong: trusts the order of the list)
def back_off(models, tokens):
    return next((p for model in models if (p := model.predict(tokens))), {})


# %% attend_next
def attend_next(query, key, value, cache):
    # A token attends to itself too, so it joins the cache first.
    cache["keys"].append(key)
    cache["values"].append(value)
    # One query against every key so far. Nothing in the cache is in the future: no mask.
    scores = np.array(cache["keys"]) @ query / math.sqrt(len(key))
    return softmax(scores) @ np.array(cache["values"])


# %% attend_next (wrong: does not scale the scores)
def attend_next(query, key, value, cache):
    cache["keys"].append(key)
    cache["values"].append(value)
    return softmax(np.array(cache["keys"]) @ query) @ np.array(cache["values"])


# %% to_chat_text
def to_chat_text(messages):
    turns = [f"<|im_start|>{m['role']}\n{m['content']}<|im_end|>\n" for m in messages]
    # The open turn at the end is what makes a reply the likely continuation.
    return "".join(turns) + "<|im_start|>assistant\n"


# %% to_chat_text (wrong: opens no turn for the reply)
def to_chat_text(messages):
    return "".join(f"<|im_start|>{m['role']}\n{m['content']}<|im_end|>\n" for m in messages)


# %% answer_probability
def answer_probability(predict, prompt, answer):
    probability = 1.0
    for i, token in enumerate(answer):
        # The model sees the prompt, and the part of the answer before this token.
        probability *= predict(prompt + answer[:i])[token]
    return probability


# %% answer_probability (wrong: predicts every token from the prompt alone)
def answer_probability(predict, prompt, answer):
    probability = 1.0
    for token in answer:
        probability *= predict(prompt)[token]
    return probability


# %% Booking
class Booking(BaseModel):
    city: str  # no default, so it is required
    people: int = Field(default=1, ge=1, le=9)
    # None gives the model an honest way to say "the traveller did not tell me".
    budget: int | None = Field(default=None, ge=0)


# %% Booking (wrong: allows None, but still requires the field)
class Booking(BaseModel):
    city: str
    people: int = Field(default=1, ge=1, le=9)
    budget: int | None = Field(ge=0)


# %% say
def say(history, text, llm):
    question = Message("user", text)
    reply = llm.chat([*history, question])  # If this raises, history is still untouched.
    history.extend([question, reply])  # the reply itself, so its extra fields are kept
    return reply.content


# %% say (wrong: leaves the question in the history after an error)
def say(history, text, llm):
    history.append(Message("user", text))
    history.append(llm.chat(history))
    return history[-1].content


# %% say (wrong: loses the reasoning)
def say(history, text, llm):
    reply = llm.invoke([*history, Message("user", text)])
    history.extend([Message("user", text), Message("assistant", reply)])
    return reply


# %% first_complete
def first_complete(prompt, clients):
    problems = []
    for client in clients:
        try:
            reply = client.chat(prompt)
        except LLMError as error:  # The client has already retried temporary failures.
            problems.append(str(error))
            continue
        if reply.finish_reason != "length":
            return reply.content
        problems.append("The reply was cut off.")
    raise LLMError(f"No client gave a complete reply. {' '.join(problems)}")


# %% first_complete (wrong: accepts a cut reply)
def first_complete(prompt, clients):
    for client in clients:
        try:
            return client.chat(prompt).content
        except LLMError:
            pass
    raise LLMError("No client answered.")


# %% first_complete (wrong: trusts invoke, which returns what the client's own cap has cut)
def first_complete(prompt, clients):
    for client in clients:
        try:
            return client.invoke(prompt)
        except LLMError:
            pass
    raise LLMError("No client answered.")


# %% first_complete (wrong: hides bugs)
def first_complete(prompt, clients):
    for client in clients:
        try:
            reply = client.chat(prompt)
        except Exception:
            continue
        if reply.finish_reason != "length":
            return reply.content
    raise LLMError("No client answered.")


# %% until
def until(pieces, marker):
    waiting = ""
    for piece in pieces:
        waiting += piece
        if marker in waiting:
            yield waiting.partition(marker)[0]
            return
        # Only the last len(marker) - 1 characters could be the start of a marker.
        safe = max(0, len(waiting) - (len(marker) - 1))
        yield waiting[:safe]
        waiting = waiting[safe:]
    yield waiting  # The stream is over, so this was no marker after all.


# %% until (wrong: waits for the whole stream)
def until(pieces, marker):
    yield "".join(pieces).partition(marker)[0]


# %% unsupported_numbers
def unsupported_numbers(reply, facts):
    def numbers(text):
        # As floats, 70 and 70.0 are equal, and 7 is not found inside 70.
        return {float(found) for found in re.findall(r"\d+(?:\.\d+)?", text)}

    return numbers(reply) - numbers(facts)


# %% unsupported_numbers (wrong: finds 7 inside 70)
def unsupported_numbers(reply, facts):
    return {float(found) for found in re.findall(r"\d+(?:\.\d+)?", reply) if found not in facts}


# %% fit_window
def fit_window(messages, limit, count):
    system, *rest = messages
    while sum(map(count, [system, *rest])) > limit:
        if len(rest) == 1:  # Better an error than a question that is silently cut.
            raise ValueError("The system message and the question alone are too long.")
        rest = rest[2:]  # A reply makes no sense without its question, so they go together.
    return [system, *rest]


# %% fit_window (wrong: parts a reply from its question)
def fit_window(messages, limit, count):
    system, *rest = messages
    while rest and sum(map(count, [system, *rest])) > limit:
        rest = rest[1:]
    return [system, *rest]


# %% bad_arguments
def bad_arguments(arguments, schema):
    known = schema["properties"]
    bad = {name for name in schema.get("required", []) if name not in arguments}
    for name, value in arguments.items():
        # Test for an unknown name first: it has no entry in which to look for an enum.
        if name not in known or ("enum" in known[name] and value not in known[name]["enum"]):
            bad.add(name)
    return bad


# %% bad_arguments (wrong: treats every parameter as required)
def bad_arguments(arguments, schema):
    return set(arguments) ^ set(schema["properties"])


# %% vote_early
def vote_early(ask, n):
    votes = Counter()
    for seed in range(n):
        answer = ask(seed)
        if answer is not None:
            votes[answer] += 1
        # The two zeros stand in when there is no leader or runner-up yet.
        first, second, *_ = sorted([*votes.values(), 0, 0], reverse=True)
        left = n - seed - 1
        if first > second + left:  # Even if the runner-up got all the rest, it would lose.
            break
    return votes.most_common(1)[0][0] if votes else None


# %% vote_early (wrong: waits for more than half of all the votes)
def vote_early(ask, n):
    votes = Counter()
    for seed in range(n):
        if (answer := ask(seed)) is not None:
            votes[answer] += 1
            if votes[answer] > n / 2:
                break
    return votes.most_common(1)[0][0] if votes else None
