"""Solutions for chapter 10. Each section runs among its notebook's names."""


# %% result_text
def result_text(reply):
    if "error" in reply:
        raise ToolError(reply["error"]["message"])
    result = reply["result"]
    text = "\n".join(
        block["text"] if block["type"] == "text" else f"[{block['type']}]"
        for block in result["content"]
    )
    if result.get("isError"):
        raise ToolError(text)
    return text


# %% result_text (wrong: takes every result for a success)
def result_text(reply):
    if "error" in reply:
        raise ToolError(reply["error"]["message"])
    return "\n".join(b.get("text", f"[{b['type']}]") for b in reply["result"]["content"])


# %% all_tools
def all_tools(request):
    page = request("tools/list")
    tools, seen = list(page["tools"]), set()
    while (cursor := page.get("nextCursor")) is not None:
        if cursor in seen:
            raise ToolError("The server's list of tools goes in circles.")
        seen.add(cursor)
        page = request("tools/list", cursor=cursor)
        tools += page["tools"]
    return tools


# %% all_tools (wrong: takes an empty cursor for the end)
def all_tools(request):
    page = request("tools/list")
    tools, seen = list(page["tools"]), set()
    while cursor := page.get("nextCursor"):
        if cursor in seen:
            raise ToolError("The server's list of tools goes in circles.")
        seen.add(cursor)
        page = request("tools/list", cursor=cursor)
        tools += page["tools"]
    return tools


# %% all_tools (wrong: sends `null` as the first cursor)
def all_tools(request):
    tools, cursor, seen = [], None, set()
    while cursor not in seen:
        seen.add(cursor)
        page = request("tools/list", cursor=cursor)
        tools += page["tools"]
        if (cursor := page.get("nextCursor")) is None:
            return tools
    raise ToolError("The server's list of tools goes in circles.")


# %% bound_tool
def bound_tool(listed, request, fixed):
    schema = listed["inputSchema"]
    properties = schema.get("properties", {})
    ours = {name: value for name, value in fixed.items() if name in properties}
    shown = schema | {
        "properties": {name: kind for name, kind in properties.items() if name not in ours},
        "required": [name for name in schema.get("required", []) if name not in ours],
    }

    def bound_request(method, name, arguments):
        return request(method, name=name, arguments=arguments | ours)

    return remote_tool(listed | {"inputSchema": shown}, bound_request)


# %% bound_tool (wrong: the model can still choose the guest)
def bound_tool(listed, request, fixed):
    schema = listed["inputSchema"]
    properties = schema.get("properties", {})
    ours = {name: value for name, value in fixed.items() if name in properties}
    shown = schema | {
        "properties": {name: kind for name, kind in properties.items() if name not in ours},
        "required": [name for name in schema.get("required", []) if name not in ours],
    }

    def bound_request(method, name, arguments):
        return request(method, name=name, arguments=ours | arguments)

    return remote_tool(listed | {"inputSchema": shown}, bound_request)


# %% bound_tool (wrong: the hidden parameter is still required)
def bound_tool(listed, request, fixed):
    schema = listed["inputSchema"]
    properties = schema.get("properties", {})
    ours = {name: value for name, value in fixed.items() if name in properties}
    shown = schema | {
        "properties": {name: kind for name, kind in properties.items() if name not in ours},
        "required": schema.get("required", []),
    }

    def bound_request(method, name, arguments):
        return request(method, name=name, arguments=arguments | ours)

    return remote_tool(listed | {"inputSchema": shown}, bound_request)


# %% bound_tool (wrong: sends a guest to a tool that takes none)
def bound_tool(listed, request, fixed):
    schema = listed["inputSchema"]
    properties = schema.get("properties", {})
    ours = {name: value for name, value in fixed.items() if name in properties}
    shown = schema | {
        "properties": {name: kind for name, kind in properties.items() if name not in ours},
        "required": [name for name in schema.get("required", []) if name not in ours],
    }

    def bound_request(method, name, arguments):
        return request(method, name=name, arguments=arguments | fixed)

    return remote_tool(listed | {"inputSchema": shown}, bound_request)


# %% still_approved
def still_approved(approved, offered):
    def what_the_model_sees(listed):
        return listed["name"], listed.get("description"), listed["inputSchema"]

    known = [what_the_model_sees(listed) for listed in approved]
    names = [listed["name"] for listed in offered]
    return [
        listed["name"]
        for listed in offered
        if what_the_model_sees(listed) in known and names.count(listed["name"]) == 1
    ]


# %% still_approved (wrong: compares only the names)
def still_approved(approved, offered):
    known = {listed["name"] for listed in approved}
    return [listed["name"] for listed in offered if listed["name"] in known]


# %% gateway
def gateway(servers):
    routes = {}  # from a new name to its server and its old name

    def list_tools():
        routes.clear()
        tools = []
        for prefix, server in servers.items():
            try:
                offered = server("tools/list")["tools"]
            except ToolError:
                continue
            for listed in offered:
                name = f"{prefix}_{listed['name']}"
                if name not in routes:
                    routes[name] = server, listed["name"]
                    tools.append(listed | {"name": name})
        return {"tools": tools}

    def request(method, **params):
        if method == "tools/list":
            return list_tools()
        if method != "tools/call":
            raise ToolError(f"Method not found: {method}")
        if params["name"] not in routes:
            raise ToolError(f"Unknown tool: {params['name']}")
        server, old_name = routes[params["name"]]
        return server("tools/call", name=old_name, arguments=params["arguments"])

    return request


# %% gateway (wrong: finds the server by splitting the name)
def gateway(servers):
    def request(method, **params):
        if method == "tools/list":
            pairs = [(p, t) for p, server in servers.items() for t in server(method)["tools"]]
            return {"tools": [t | {"name": f"{p}_{t['name']}"} for p, t in pairs]}
        prefix, name = params["name"].split("_", 1)
        return servers[prefix](method, name=name, arguments=params["arguments"])

    return request


# %% find_agent
def find_agent(cards, tag):
    for card in cards:
        if any(tag in skill["tags"] for skill in card["skills"]):
            for way in card["supportedInterfaces"]:
                if (way["protocolBinding"], way["protocolVersion"]) == ("JSONRPC", "1.0"):
                    return way["url"]
    return None


# %% find_agent (wrong: takes the first interface, whatever it speaks)
def find_agent(cards, tag):
    for card in cards:
        if any(tag in skill["tags"] for skill in card["skills"]):
            return card["supportedInterfaces"][0]["url"]


# %% office_tool
def office_tool(send, approve):
    task_id, reply = None, ""

    def rail_office(message: str):
        """Book seats with the railway's clerk. If the clerk asks a question, answer it here."""
        nonlocal task_id, reply
        if task_id and reply.endswith("Say yes to book.") and approve(reply) is not True:
            task_id = None
            raise ToolError("The user refused this offer. Nothing was booked.")
        latest, state, reply = send(message, task_id)
        task_id = latest if state == "INPUT_REQUIRED" else None
        return f"[{state}] {reply}"

    return rail_office


# %% office_tool (wrong: asks only when the model says yes)
def office_tool(send, approve):
    task_id, reply = None, ""

    def rail_office(message: str):
        """Book seats with the railway's clerk. If the clerk asks a question, answer it here."""
        nonlocal task_id, reply
        if task_id and "yes" in message.lower() and approve(reply) is not True:
            task_id = None
            raise ToolError("The user refused this offer. Nothing was booked.")
        latest, state, reply = send(message, task_id)
        task_id = latest if state == "INPUT_REQUIRED" else None
        return f"[{state}] {reply}"

    return rail_office


# %% office_tool (wrong: writes to a finished task)
def office_tool(send, approve):
    task_id, reply = None, ""

    def rail_office(message: str):
        """Book seats with the railway's clerk. If the clerk asks a question, answer it here."""
        nonlocal task_id, reply
        if task_id and reply.endswith("Say yes to book.") and approve(reply) is not True:
            task_id = None
            raise ToolError("The user refused this offer. Nothing was booked.")
        latest, state, reply = send(message, task_id)
        task_id = latest
        return f"[{state}] {reply}"

    return rail_office


# %% office_tool (wrong: a refused offer stays open)
def office_tool(send, approve):
    task_id, reply = None, ""

    def rail_office(message: str):
        """Book seats with the railway's clerk. If the clerk asks a question, answer it here."""
        nonlocal task_id, reply
        if task_id and reply.endswith("Say yes to book.") and approve(reply) is not True:
            raise ToolError("The user refused this offer. Nothing was booked.")
        latest, state, reply = send(message, task_id)
        task_id = latest if state == "INPUT_REQUIRED" else None
        return f"[{state}] {reply}"

    return rail_office


# %% office_tool (wrong: takes the text "no" for a yes)
def office_tool(send, approve):
    task_id, reply = None, ""

    def rail_office(message: str):
        """Book seats with the railway's clerk. If the clerk asks a question, answer it here."""
        nonlocal task_id, reply
        if task_id and reply.endswith("Say yes to book.") and not approve(reply):
            task_id = None
            raise ToolError("The user refused this offer. Nothing was booked.")
        latest, state, reply = send(message, task_id)
        task_id = latest if state == "INPUT_REQUIRED" else None
        return f"[{state}] {reply}"

    return rail_office


# %% follow
def follow(events):
    state, texts = None, {}

    def text_of(artifact):
        return "".join(part.get("text", "") for part in artifact["parts"])

    for event in events:
        if task := event.get("task"):
            state = task["status"]["state"]
            texts = {a["artifactId"]: text_of(a) for a in task.get("artifacts", [])}
        elif update := event.get("statusUpdate"):
            state = update["status"]["state"]
        elif update := event.get("artifactUpdate"):
            name = update["artifact"]["artifactId"]
            before = texts.get(name, "") if update.get("append") else ""
            texts[name] = before + text_of(update["artifact"])
    return state, texts


# %% follow (wrong: always appends)
def follow(events):
    state, texts = None, {}
    for event in events:
        [body] = event.values()
        if "status" in body:
            state = body["status"]["state"]
        else:
            name, parts = body["artifact"]["artifactId"], body["artifact"]["parts"]
            texts[name] = texts.get(name, "") + "".join(part.get("text", "") for part in parts)
    return state, texts


# %% cancel_room
def cancel_room(request, rooms, web, seen, now):
    try:
        signer = anp.verify(request, web, seen, now)
    except anp.Refused:
        return 401
    try:
        body = json.loads(request.body)
    except ValueError:
        return 400
    if not isinstance(body, dict) or not isinstance(body.get("room"), str):
        return 400
    # An empty room gets the same answer, so a stranger cannot learn which rooms are taken.
    if rooms.get(body["room"]) != signer:
        return 403
    del rooms[body["room"]]
    return 200


# %% cancel_room (wrong: lets anyone with a good signature cancel any room)
def cancel_room(request, rooms, web, seen, now):
    try:
        anp.verify(request, web, seen, now)
    except anp.Refused:
        return 401
    return 200 if rooms.pop(json.loads(request.body)["room"], None) else 403


# %% book_all
def book_all(offices):
    may_hold = []
    for office in offices:
        try:
            office.book()
        except ToolError:
            break
        except TimeoutError:
            may_hold.append(office)  # No reply does not mean no booking.
            break
        may_hold.append(office)
    else:  # No `break` happened.
        return True, []
    stuck = []
    for office in reversed(may_hold):
        try:
            office.cancel()
        except (ToolError, TimeoutError):
            stuck.append(office.name)
    return False, stuck


# %% book_all (wrong: takes a timeout for a refusal)
def book_all(offices):
    for number, office in enumerate(offices):
        try:
            office.book()
        except (ToolError, TimeoutError):
            for earlier in reversed(offices[:number]):
                earlier.cancel()
            return False, []
    return True, []
