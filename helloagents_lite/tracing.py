"""OpenTelemetry spans, by its conventions for generative AI. They hold no message text."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any


@contextmanager
def span(operation: str, name: str, attributes: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Trace a block. It gets a dict for the attributes that it learns; `None`s are left out.

    Of an exception only the type is kept, since its message may quote the conversation.
    """
    learned: dict[str, Any] = {}
    if "opentelemetry.trace" not in sys.modules:  # Then nobody has set up a tracer.
        yield learned
        return
    from opentelemetry import trace

    is_chat = operation == "chat"
    started = trace.get_tracer("helloagents_lite").start_span(
        f"{operation} {name}",
        kind=trace.SpanKind.CLIENT if is_chat else trace.SpanKind.INTERNAL,
        attributes=_given({"gen_ai.operation.name": operation, **attributes}),
    )
    # A stream pauses inside its chat span, which must not adopt what the reader does meanwhile.
    as_parent = trace.use_span(started, record_exception=False, set_status_on_exception=False)
    try:
        with nullcontext() if is_chat else as_parent:
            yield learned
    except Exception as error:
        learned["error.type"] = type(error).__name__
        raise
    finally:
        if learned.get("error.type"):
            started.set_status(trace.StatusCode.ERROR)
        started.set_attributes(_given(learned))
        started.end()


def _given(attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value is not None}
