"""Tools for the exercises' checkers. They start no process and no browser."""

from helloagents_lite import ToolError

OPTIONS = ["G71, 3.5 hours, 260 yuan", "D81, 5 hours, 190 yuan"]


class Repository:
    """Its tests pass when the latest edit that worked wrote `right`."""

    def __init__(self) -> None:
        self.code, self.test_runs = "wrong", 0

    def edit(self, new: str) -> str:
        """Replace the code."""
        if not new:
            raise ToolError("That text is not in the file.")
        self.code = new
        return "Edited."

    def run_tests(self) -> str:
        """Run all the tests."""
        self.test_runs += 1
        if self.code == "right":
            return "12 passed, 0 did not."
        return "2 passed, 10 did not.\ntest_five: AssertionError: 500 != 450"


class Form:
    """The ticket office's page, with the lesson's four tools."""

    def __init__(self) -> None:
        self.train, self.people = OPTIONS[0], "1"
        self.bookings: list[tuple[str, str]] = []

    def look(self) -> str:
        """See the page."""
        options = [f'  - option "{o}"' + " [selected]" * (o == self.train) for o in OPTIONS]
        rest = [f'- textbox "People": "{self.people}"', '- button "Buy"']
        return "\n".join(['- combobox "Train":', *options, *rest])

    def choose(self, name: str, option: str) -> str:
        """Choose an option in a combobox. Give the option's whole name."""
        if name != "Train" or option not in OPTIONS:
            raise ToolError("The page has no such option. Look, and copy a name.")
        self.train = option
        return self.look()

    def fill(self, name: str, text: str) -> str:
        """Replace the text in a textbox."""
        if name != "People" or not isinstance(text, str):
            raise ToolError("Give a textbox's name, and a string to type.")
        self.people = text
        return self.look()

    def click(self, role: str, name: str) -> str:
        """Click a button or a link."""
        if (role, name) != ("button", "Buy"):
            raise ToolError(f"The page has 0 of {role} {name!r}. Look, and copy a name.")
        self.bookings.append((self.train[:3], self.people))
        return f'- heading "Booked {self.people} seats on {self.train[:3]}."'
