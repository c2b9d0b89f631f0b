"""The one error that pages and commands show to people, and the notes that must stand out."""


class Caution(str):
    """A note on something that changes the result: a guess, or rows left out or moved."""


class InputError(ValueError):
    """Bad input. The message is plain text that names the cause and the fix.

    Pages show it as it is, so it names no option or recipe key. `hint` may, for the command line.
    """

    def __init__(self, message: object = "", hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint
        if hint:
            self.add_note(hint)

    def for_command(self) -> str:
        return f"{self} {self.hint}" if self.hint else str(self)
