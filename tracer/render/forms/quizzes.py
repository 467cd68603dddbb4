"""Forms as quizzes: Moodle XML with a cloze question a form, and a QTI 1.2 package for Canvas with a quiz a form."""

import io
import re
import zipfile
from collections.abc import Callable, Sequence
from hashlib import sha256
from html import escape as escape_html
from typing import Any

from tracer.document.form import Blank, Form
from tracer.document.numbers import plain
from tracer.render.html import templates
from tracer.render.office import CREATED


def moodle_xml(forms: Sequence[Form]) -> bytes:
    return _rendered("moodle.xml", forms=forms, body=lambda form: _body(form, _cloze))


def qti_package(forms: Sequence[Form]) -> bytes:
    """Canvas takes one number a question. So a quiz opens with the form, and then asks for each blank in turn."""
    # Canvas takes two quizzes with one identifier for the same quiz.
    named = {"quiz" + sha256(form.byline.encode()).hexdigest()[:24]: form for form in forms}
    files = {"imsmanifest.xml": _rendered("qti_manifest.xml", names=list(named))}
    for name, form in named.items():
        files[f"{name}/{name}.xml"] = _rendered("qti_quiz.xml", name=name, form=form, body=_body(form, lambda _: "?"))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path, text in files.items():
            archive.writestr(zipfile.ZipInfo(path, CREATED.timetuple()[:6]), text, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _rendered(template: str, **values: Any) -> bytes:
    return templates().get_template(template).render(**values, html=_html).encode()


def _html(text: object) -> str:
    """A brace in users' text could open a cloze field."""
    return escape_html(plain(text), quote=False).replace("{", "&#123;")


def _body(form: Form, field: Callable[[Blank], str]) -> str:
    parts = [f"<p>{_html(text)}</p>" for text in form.paragraphs]
    for table in form.tables:
        headings = "".join(f'<th scope="col">{_html(heading)}</th>' for heading in table.headings)
        rows = (
            "".join(f"<td>{field(cell) if isinstance(cell, Blank) else _html(cell)}</td>" for cell in row)
            for row in table.rows
        )
        lines = "".join(f"<tr>{cells}</tr>" for cells in (headings, *rows))
        parts.append(f'<h4>{_html(table.title)}</h4><table border="1" cellpadding="4">{lines}</table>')
    return "\n".join(parts)


def _cloze(blank: Blank) -> str:
    def text(words: str) -> str:
        """The signs that part a field's answers become entities, whose own # Moodle passes over."""
        return re.sub(r"[{}#~\\]", lambda sign: f"&#{ord(sign[0])};", escape_html(words, quote=False))

    if isinstance(blank.answer, str):
        options = (
            f"={text(own)}#Right." if own == blank.answer else f"%0%{text(own)}#{text(blank.feedback)}"
            for own in blank.choices
        )
        return "{1:MULTICHOICE:" + "~".join(options) + "}"
    slips = "".join(f"~%0%{value:.6f}:{blank.tolerance:.6f}#{text(advice)}" for value, advice in blank.slips)
    return f"{{1:NUMERICAL:={blank.answer:.6f}:{blank.tolerance:.6f}#Right.{slips}~*#{text(blank.feedback)}}}"
