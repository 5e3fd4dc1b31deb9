"""Keep the solvers from disturbing the rest of the process, and let Ctrl-C stop them."""

import contextlib
import ctypes
import re
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

_GRACE_SECONDS = 5.0  # for a solver to notice that it should stop
_get_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
_set_handler = ctypes.PYFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p)(
    ("PyOS_setsig", ctypes.pythonapi)
)
# CVXPY says this when rounding leaves a Gram matrix a negative pivot.
_NONCONVEX = ("ignore", re.compile("Forming a nonconvex expression quad_form"), Warning, None, 0)

_roll_call = threading.Lock()  # held only while a thread comes or goes
_solving: set[int] = set()
_undo = contextlib.ExitStack()


class _MutedWhileSolving:
    """Standard output for every thread but those in a solver: SCS and OSQP print unasked."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return len(text) if threading.get_ident() in _solving else int(self._stream.write(text))

    def unmute(self) -> None:
        if sys.stdout is self:  # unless another thread has redirected it since
            sys.stdout = self._stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """The first thread in changes the process's state, and the last one out puts it back."""
    with _roll_call:
        if not _solving:
            # Solvers put back the signal handler that they found, which may be another solver's.
            _undo.callback(_set_handler, signal.SIGINT, _get_handler(signal.SIGINT))
            filters: Any = warnings.filters
            filters.insert(0, _NONCONVEX)
            _undo.callback(lambda: _NONCONVEX in filters and filters.remove(_NONCONVEX))
            if sys.stdout:
                sys.stdout = muted = _MutedWhileSolving(sys.stdout)
                _undo.callback(muted.unmute)
        _solving.add(threading.get_ident())
    try:
        yield
    finally:
        with _roll_call:
            _solving.remove(threading.get_ident())
            if not _solving:
                _undo.close()


def interruptibly(call: Callable[[], Any], stop: Callable[[threading.Thread], None]) -> Any:
    """For a solver that never looks at signals: wait for it from a thread that does."""
    result: Future[Any] = Future()

    def work() -> None:
        try:
            result.set_result(call())
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        return result.result()
    except KeyboardInterrupt:
        stop(thread)
        thread.join(_GRACE_SECONDS)
        raise
