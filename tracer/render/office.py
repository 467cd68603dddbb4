"""What the PowerPoint and Word outputs share."""

import io
import zipfile
from datetime import datetime
from typing import Any

CREATED = datetime(2026, 1, 1)  # fixed, so that the same run gives the same bytes


def office_bytes(file: Any, title: str) -> bytes:
    """`file` is a python-pptx Presentation or a python-docx Document."""
    about, saved, fixed = file.core_properties, io.BytesIO(), io.BytesIO()
    about.title, about.comments, about.author = title, "", "boost-tracer"
    about.last_modified_by, about.created, about.modified = about.author, CREATED, CREATED
    file.save(saved)
    with zipfile.ZipFile(saved) as dated, zipfile.ZipFile(fixed, "w") as archive:
        for name in dated.namelist():
            archive.writestr(zipfile.ZipInfo(name, CREATED.timetuple()[:6]), dated.read(name), zipfile.ZIP_DEFLATED)
    return fixed.getvalue()
