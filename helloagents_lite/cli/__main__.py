"""`python -m helloagents_lite.cli` is the `helloagents-lite` command."""

import sys

from .main import main

sys.exit(main())
