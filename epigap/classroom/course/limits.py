"""The one refusal for input that is too large."""

from ...errors import InputError


def limit(subject: object, found: int, most: int, unit: str) -> None:
    if found > most:
        raise InputError(f"{subject} is over the limit of {most:,} {unit}")
