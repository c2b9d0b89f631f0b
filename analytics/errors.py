"""The one error that pages and commands show to people."""


class InputError(ValueError):
    """Bad input. The message is plain text that names the cause and the fix."""
