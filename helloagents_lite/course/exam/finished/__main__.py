"""Talk to your agent: `python -m my_agent [A FOLDER OF YOUR OWN DOCUMENTS]`."""

import sys

from helloagents_lite import HelloAgentsLLM
from helloagents_lite.course import exam

from .agent import build

exam.chat(build, HelloAgentsLLM(timeout=300), *sys.argv[1:2])
