"""What can go wrong in a solve. Bad arguments are plain ValueErrors."""


class SolveError(RuntimeError):
    """The solver gave no answer."""


class NotSeparableError(SolveError):
    """A hard margin was asked for, and no hyperplane separates the classes."""


class UnsupportedError(SolveError, ValueError):
    """This solver cannot take this problem."""


class AccuracyWarning(UserWarning):
    """There is an answer, but it could not be certified, or it is arbitrary."""
