"""A file's bytes as blocks of whole lines in UTF-8. The file has one encoding throughout."""

import codecs
import re
from collections.abc import Iterator
from typing import IO

from analytics.errors import Caution
from analytics.logs import limits
from analytics.recipe.encoding import encoding_of
from analytics.wording import count

BLOCK_BYTES = 8 * 2**20
_NOT_A_TABLE = "Check that the file is a table."


def looks_like_json(head: bytes) -> bool:
    """Tell JSON from a table, past any comment or code fence above it."""
    return (
        re.match(rb'\s*((#|//|```).*\n\s*){0,20}(\{\s*["\'}]|\[\s*[\[{\]])', head[:5000])
        is not None
    )


class Text:
    """Iterates over blocks that end in a plain newline. Afterwards `notes` tells of stray bytes."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        self._strays = 0

    @property
    def notes(self) -> tuple[str, ...]:
        if not self._strays:
            return ()
        note = f"{self._name}: {count(self._strays, 'character')} could not be read, shown as �."
        return (Caution(f"{note} If they are in ids or names, export the file again as UTF-8."),)

    def __iter__(self) -> Iterator[bytes]:
        rest: list[bytes] = []
        json = None
        blocks = self._utf8()
        following = next(blocks, None)
        while (data := following) is not None:
            following = next(blocks, None)
            json = looks_like_json(data) if json is None else json
            if following is None and not data.endswith(b"\n"):
                data += b"\n"
            # A last "\r" may be half of "\r\n", so it waits for the next block.
            if end := data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1:
                block, rest = b"".join((*rest, memoryview(data)[:end])), []
                yield (
                    block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
                )
            rest.append(data[end:])
            most = limits.MAX_DOCUMENT_BYTES if json else limits.MAX_LINE_BYTES
            limits.check(sum(map(len, rest)), most, self._name, "bytes on one line", _NOT_A_TABLE)

    def _utf8(self) -> Iterator[bytes]:
        """ASCII is the same in each encoding, so the first block with anything else settles it."""
        decoder, size = None, 0
        while data := self._file.read(BLOCK_BYTES):
            size += len(data)
            fix = "Export fewer columns."
            limits.check(size, limits.MAX_UNPACKED_BYTES, self._name, "bytes", fix)
            if decoder is None and not data.isascii():
                decoder = codecs.getincrementaldecoder(encoding_of(data, self._name))("replace")
            if decoder is not None:
                text = decoder.decode(data)
                self._strays += text.count("\ufffd") - data.count("\ufffd".encode())
                data = text.removeprefix("\ufeff").encode()
            yield data
