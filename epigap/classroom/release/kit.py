"""The one file that stands in for epigap beside a student's notebook, with no installation."""

import base64
import json
import re
import zlib

from ...runner.notebooks import PACKAGE

# The core and the checks, and the tools that need only the usual libraries.
FOLDERS = ["", "_fast/", "_input/", "sets/", "data/", "plots/", "learn/", "classroom/"]
NOT_PACKED = re.compile(r"\b(import|from) .*\bepigap(\.| import .*)(studies|notebook|paper)\b")

KIT = '''\
"""The part of epigap that your assignment uses. Keep it beside your notebook, and do not edit it.

It holds compressed copies of that library's modules (MIT licence), and lets Python import them.
"""

import base64, importlib.abc, importlib.util, json, sys, zlib

if sys.version_info < (3, 11):
    raise ImportError("this assignment needs Python 3.11 or later")

SOURCES = json.loads(zlib.decompress(base64.b64decode("""
{packed}""")))


class Importer(importlib.abc.InspectLoader):
    def find_spec(self, name, path=None, target=None):
        if name in SOURCES or self.is_package(name):
            return importlib.util.spec_from_loader(name, self)

    def is_package(self, name):
        return name + ".__init__" in SOURCES

    def get_source(self, name):
        return SOURCES[name + ".__init__" * self.is_package(name)]


sys.meta_path.insert(0, Importer())
del sys.modules["epigap"]  # this file, whose place the package takes
importlib.import_module("epigap")
'''


def kit(code: str) -> dict[str, bytes]:
    """epigap.py, unless this code uses none of epigap, or a part that must be installed."""
    if not re.search(r"\b(import|from) .*\bepigap\b", code) or NOT_PACKED.search(code):
        return {}
    sources = {
        f"epigap/{folder}{path.stem}".replace("/", "."): path.read_text("utf-8")
        for folder in FOLDERS
        for path in sorted(PACKAGE.glob(f"{folder}*.py"))
    }
    packed = base64.encodebytes(zlib.compress(json.dumps(sources).encode())).decode()
    return {"epigap.py": KIT.format(packed=packed).encode()}
