"""Long jobs say what they are doing through a callback."""

from collections.abc import Callable

Progress = Callable[[str], None]


def quiet(message: str) -> None:
    """The default callback."""
