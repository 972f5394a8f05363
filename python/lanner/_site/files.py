"""The files that an experiment names."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lanner._errors import InputError, in_file
from lanner._text import read_text


class SiteFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.stamps: list[str] = []
        """Of what has been read, to tell when it has changed."""

    @contextmanager
    def reading(self, key: str, name: str) -> Iterator[str]:
        """Gives the text, and makes errors name the key and the file."""
        path = self._folder / os.path.expanduser(name)  # noqa: PTH111 (Path's raises for an unknown user)
        try:
            with in_file(path):
                text = read_text(path, errors="replace")
                self.stamps.append(hashlib.sha256(text.encode()).hexdigest())
                yield text
        except InputError as error:
            if str(error).startswith(f"{path}: {key.partition('.')[0]}."):
                raise InputError(str(error).removeprefix(f"{path}: ")) from None
            raise InputError(f"{key}: {error}") from None
