"""The errors that Lanner raises, and the wording that they share."""

import difflib
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

BAD_INPUT = 2
"""The exit status of the command, the engine or SST after an InputError."""
FATAL = "FATAL: "
"""SST begins an element's last message so."""
WARNING = "lanner: warning: "
"""Every warning on the standard error begins so, the element library's too."""


class InputError(ValueError):
    """Something that the user gave is wrong. The message says what, where, and how to mend it."""


class EngineError(RuntimeError):
    """A simulator process failed for a reason other than bad input."""


def print_warning(text: str) -> None:
    print(WARNING + text, file=sys.stderr)


def show(value: object) -> str:
    """A user's value as an experiment file would spell it, cut to fit a message."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 60 else text[:57] + "..."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggest(name: object, known: Iterable[str]) -> str:
    options = list(known)
    by_lower_case = {option.lower(): option for option in options}
    close = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1)
    if close:
        return f"did you mean {show(by_lower_case[close[0]])}?"
    return "choose from " + ", ".join(options) if options else "there are none"


@contextmanager
def about(subject: Path | str | None) -> Iterator[None]:
    """Makes input errors name the file or the key that they are about."""
    try:
        yield
    except InputError as error:
        if subject is None or str(error).startswith(f"{subject}: "):
            raise
        raise InputError(f"{subject}: {error}") from None
