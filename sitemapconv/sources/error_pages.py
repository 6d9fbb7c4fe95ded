"""Tells a built site's error pages, such as 404.html, from pages that merely have a number."""

import os
import re
from http import HTTPStatus

from ..values.locales import is_language

_ERROR_STATUSES = {str(status.value) for status in HTTPStatus if status >= 400}
_ERROR_STATUSES |= {"40x", "4xx", "50x", "5xx"}
_NUMBERED = r"(?i)(?:(.*)/)?(\d\w\w)(/index)?\.\w+"
_ERROR_TITLE = r"(?i)\berror\b|not found|forbidden|unavailable|\A\W*\d+\W*(?:\Z|[|·–—-])"


def is_error_page(site_folder: str, name: str, title: str | None) -> bool:
    """Whether the HTML file `name`, a path inside the site's folder, is shown only for errors."""
    match = re.fullmatch(_NUMBERED, name)
    if not match or match[2].lower() not in _ERROR_STATUSES:
        return False
    folder, status, is_folder = match[1] or "", match[2], bool(match[3])
    if not folder and not is_folder:
        return True
    numbers = _numbers_in(os.path.join(site_folder, folder))
    if numbers - _ERROR_STATUSES - {"200"}:  # 200.html is the fallback of a single-page app.
        return False  # It is one of a series, such as the issues of a comic.
    if not folder or is_language(folder.lower()):
        return True
    # Deeper down, a folder may hold a site of its own, such as one version of a manual.
    is_lone_404 = status == "404" and not is_folder and numbers <= {"404", "500", "200"}
    return is_lone_404 or bool(re.search(_ERROR_TITLE, title or status))


def _numbers_in(folder: str) -> set[str]:
    """The three-digit names of a folder's files and folders, without their suffixes."""
    stems = (name.partition(".")[0] for name in os.listdir(folder))
    return {stem for stem in stems if len(stem) == 3 and stem.isdecimal()}
