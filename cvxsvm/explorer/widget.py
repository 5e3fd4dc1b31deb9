"""The explorer in a notebook."""

import anywidget

from .. import Solution
from .._base import Dense, Vector
from . import bundle
from .session import Session


class Explorer(anywidget.AnyWidget):
    """The scene as it stands: the points `X`, their labels `y` (±1), and their `solution`."""

    _esm = bundle.module()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.on_msg(self._reply)

    @property
    def X(self) -> Dense:
        return self._session.answer.scene.X.copy()

    @property
    def y(self) -> Vector:
        return self._session.answer.scene.y.copy()

    @property
    def classes(self) -> list[str]:
        """The names of the classes −1 and +1."""
        return list(self._session.datasets[self._session.answer.scene.dataset].classes)

    @property
    def solution(self) -> Solution | None:
        """The classifier that is drawn, or None where the page explains why there is none."""
        found = self._session.answer.classifier
        return found if isinstance(found, Solution) else None

    def _reply(self, _widget: object, request: object, _buffers: object) -> None:
        for reply in self._session.replies(request):
            self.send(reply)
