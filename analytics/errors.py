"""The one error that pages and commands show to people, and the notes that must stand out."""


class Caution(str):
    """A note on something that changes the result: a guess, or rows left out or moved."""


class InputError(ValueError):
    """Bad input. The message is plain text that names the cause and the fix.

    Pages show it as it is, so it names no option or recipe key. `hint` may, for the command line.

    Parameters
    ----------
    message : what is wrong, and what to do about it.
    hint : the option or recipe key that mends it.

    Examples
    --------
    >>> import analytics as pl
    >>> try:
    ...     pl.Settings(k_min=5, k_max=3)
    ... except pl.InputError as error:
    ...     print(error)
    The smallest k (5) must not be above the largest (3).
    """

    def __init__(self, message: object = "", hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint
        if hint:
            self.add_note(hint)

    def for_command(self) -> str:
        return f"{self} {self.hint}" if self.hint else str(self)
