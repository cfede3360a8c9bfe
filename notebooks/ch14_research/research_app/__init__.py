"""Chapter 14's research agent: it searches, reads, follows what it learns, and cites."""

from .journal import Budget
from .report import Report
from .researcher import Researcher
from .sources import Folder, Web, library

__all__ = ["Budget", "Folder", "Report", "Researcher", "Web", "library"]
