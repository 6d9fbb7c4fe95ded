"""A user's program passes `mypy --strict`, as far as that is up to us."""

import ast
import re
import subprocess
import sys
import textwrap

import pytest
from helpers import ROOT

from sitemapconv import Entry

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SETTINGS = f"""
[mypy]
strict = True
mypy_path = {ROOT}
# Faults inside the package are for the package's own check.
follow_imports = silent

# These have no types, or leave the calls in our examples untyped.
[mypy-advertools.*,dask.*,distributed.*,feedparser.*,fsspec.*,pandas.*,pyarrow.*]
ignore_missing_imports = True
follow_imports = skip
"""
# With `strict`, an "ignore" that is not needed is an error, so those lines must be refused.
PROGRAM = """
import zipfile
from datetime import date, datetime
from typing import assert_type

import polars
import upath

import sitemapconv
from sitemapconv import Entry, Image

entry = Entry("https://example.com/", lastmod=date.today(), images=["https://example.com/a.png"])
assert_type(entry.lastmod, datetime | None)
assert_type(entry.images, tuple[Image, ...])
Entry("https://example.com/", lastmod=20240501)  # type: ignore[arg-type]

sitemapconv.write([entry, entry.as_dict(), "https://example.com/b"], zipfile.Path("a.zip", "s.xml"))
sitemapconv.write(polars.DataFrame(), upath.UPath("memory://s.xml"))
sitemapconv.write([1], "s.xml")  # type: ignore[list-item]
sitemapconv.convert([entry.as_dict()], "s.xml")
sitemapconv.read({"a.xml", "b.xml"}, include=lambda url: url.endswith("/"))

for change in sitemapconv.diff("old.xml", polars.DataFrame()):
    print(change.new.lastmod)
    change.new.modified  # type: ignore[union-attr]
"""


def examples():
    """Each example, with blank lines before it, so that errors have the lines of its page."""
    for page in PAGES:
        text = page.read_text("utf-8")
        for match in re.finditer(r"(?ms)^ *```python\n(.*?)^ *```", text):
            line = text.count("\n", 0, match.start(1))
            name = re.sub(r"\W", "_", page.relative_to(ROOT).with_suffix("").as_posix())
            yield f"{name}_{line}.py", "\n" * line + textwrap.dedent(match[1])


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_the_manuals_examples_pass_mypy(folder):
    pytest.importorskip("mypy")
    programs = dict(examples()) | {"program.py": PROGRAM}
    for name, text in (programs | {"mypy.ini": SETTINGS}).items():
        (folder / name).write_text(text, "utf-8")
    cache = ROOT / ".mypy_cache" / "examples"
    command = [sys.executable, "-m", "mypy", f"--cache-dir={cache}", *programs]
    done = subprocess.run(command, capture_output=True, text=True)
    assert len(programs) > 10 and done.returncode == 0, done.stdout + done.stderr


def test_the_typed_constructor_has_the_fields_of_an_entry():
    nodes = ast.walk(ast.parse((ROOT / "sitemapconv/model/entries.py").read_bytes()))
    (typed,) = (n for n in nodes if isinstance(n, ast.FunctionDef) and n.name == "__init__")
    assert tuple(argument.arg for argument in typed.args.args[1:]) == Entry.__struct_fields__
    assert tuple(map(ast.literal_eval, typed.args.defaults)) == Entry.__struct_defaults__
