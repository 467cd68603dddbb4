"""The figures of a Markdown or LaTeX document, as files in a folder beside it."""

import re
from collections.abc import Iterator
from pathlib import Path

from tracer.document.figures import Figure


class FigureFiles:
    def __init__(self, document_path: str, kind: str) -> None:
        path = Path(document_path)
        # The name goes into links and \includegraphics, where spaces and signs would need escaping.
        self._beside, self._folder = path.parent, re.sub(r"[^A-Za-z0-9]+", "-", f"{path.stem}-figures").strip("-")
        self._kind = kind
        self._figures: dict[str, Figure] = {}

    def add(self, figure: Figure) -> str:
        """Gives its path from the document."""
        name = f"{self._folder}/{len(self._figures) + 1:02}-{figure.topic}.{self._kind}"
        self._figures[name] = figure
        return name

    def contents(self) -> dict[str, Iterator[bytes]]:
        return {str(self._beside / name): self._drawn(figure) for name, figure in self._figures.items()}

    def _drawn(self, figure: Figure) -> Iterator[bytes]:
        from tracer.render.images import picture

        yield picture(figure, self._kind)
