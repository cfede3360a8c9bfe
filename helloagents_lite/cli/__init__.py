"""The `helloagents-lite` command, with a folder for each audience."""

import sys

# nbformat and mcp use jsonschema, which would import this optional grammar of web addresses.
# It takes three seconds to build, and nothing here needs it.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
