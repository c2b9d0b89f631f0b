"""Commands to print, which can be pasted into PowerShell, cmd or a POSIX shell."""

import re
import shlex
import sys
from collections.abc import Iterable

_PLAIN = re.compile(r"[\w./:=+-]+")
_ACTIVE_IN_POWERSHELL = re.compile(r'["“”„$`]')
_ACTIVE_IN_POSIX = re.compile(r'["$`!]|\\\\|\\$')
"""What each shell still reads between double quotes."""


def command_line(words: Iterable[object]) -> str:
    """Return the words as a line to type, with quotes where they are needed."""
    return " ".join(_quoted(str(word)) for word in words)


def _quoted(word: str) -> str:
    """Double quotes are the only kind that all shells share. Failing those, suit this system's."""
    if _PLAIN.fullmatch(word):
        return word
    if sys.platform != "win32":
        return shlex.quote(word) if _ACTIVE_IN_POSIX.search(word) else f'"{word}"'
    if _ACTIVE_IN_POWERSHELL.search(word):
        return "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"
    return f'"{word}"'
