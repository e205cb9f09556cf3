import re
from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.pages import FENCE, PAGES, ROOT

LINK = re.compile(r"""\]\(([^)\s]+)|(?:src|href)="([^"]+)"|^\[[^\]]+\]: (\S+)""", re.MULTILINE)


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each relative link."""
    for groups in LINK.findall(re.sub(r"`[^`\n]*`", "", prose(page))):
        url = urlsplit("".join(groups))
        if not url.scheme:
            yield (page.parent / unquote(url.path)).resolve() if url.path else page, url.fragment


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_leads_somewhere(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page)
        if not (file.exists() and file.is_relative_to(ROOT.resolve()))
        or (anchor and file.suffix == ".md" and anchor not in anchors(file))
    ]
    assert broken == []


def test_every_page_is_linked_from_another():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    assert [page.name for page in PAGES[1:] if page.resolve() not in linked] == []
