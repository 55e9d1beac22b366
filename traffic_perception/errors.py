"""The one error that users are meant to see."""


class InputError(ValueError):
    """Bad input, described well enough to be shown without a traceback."""


def describe(error: InputError | OSError) -> str:
    return f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
