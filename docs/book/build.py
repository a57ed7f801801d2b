"""Build the book aside, check it, and only then put it in the earlier one's place."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

from . import HERE, ROOT, BookError
from .contents import gather
from .live.runtime import install


def build(out: Path, runtime: Path | None = None) -> None:
    """With the `runtime` that live.runtime.fetch gives, the explorer works."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".book-", dir=out.parent) as aside:
        source, site, cache = (Path(aside, name).resolve() for name in ("source", "site", "cache"))
        gather(ROOT, source, is_live=runtime is not None)
        options = ["--quiet", "--fail-on-warning", "--conf-dir", HERE, "--doctree-dir", cache]
        sphinx = subprocess.run(
            [sys.executable, "-X", "utf8", "-m", "sphinx", *map(str, [*options, source, site])],
            cwd=ROOT,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if sphinx.returncode:
            raise BookError(sphinx.stderr.replace(f"{source}/", "").strip())
        if runtime:
            install(runtime, site / "live")
        if broken := sorted(set(broken_links(site))):
            raise BookError("\n".join(broken))
        earlier = Path(aside, "earlier")
        try:
            if out.exists():
                out.rename(earlier)
            site.rename(out)
        finally:
            if earlier.exists() and not out.exists():
                earlier.rename(out)


def broken_links(site: Path) -> Iterator[str]:
    """Links to no file or no anchor of the site, and whatever a page would load from outside it."""
    pages = {
        path: BeautifulSoup(path.read_text("utf-8"), "html.parser") for path in site.rglob("*.html")
    }
    anchors = {path: {tag["id"] for tag in page.find_all(id=True)} for path, page in pages.items()}
    for path, page in pages.items():
        for tag in page.find_all(["a", "link", "img", "script", "iframe"]):
            address = str(tag.get("href") or tag.get("src") or "")
            url, where = urlsplit(address), f"{path.relative_to(site)}: {unquote(address)}"
            if url.scheme or url.netloc:
                if tag.name != "a" and url.scheme != "data":
                    yield f"{where} needs the network"
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            if not (target.is_relative_to(site) and target.is_file()):
                yield f"{where} is not in the book"
            elif url.fragment and unquote(url.fragment) not in anchors.get(target, ()):
                yield f"{where} names no heading or anchor"
