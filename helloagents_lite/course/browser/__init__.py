"""The course under Pyodide, for the book's pages. docs/runtime/kernel.mjs starts it."""
