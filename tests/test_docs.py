"""The manual's pages lead to each other."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", *MANUAL]


def prose_of(page):
    return re.sub(r"^```.*?^```$|^    [^\n]*", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links_of(page):
    """The file and the anchor of each link within the project."""
    links = re.findall(r"\]\(([^):#]*)#?([^):]*)\)", prose_of(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in links]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchors_of(target).count(anchor) != 1)
    ]
    assert broken == []


def test_readme_leads_to_every_page():
    assert set(MANUAL) - {target for target, _ in links_of(ROOT / "README.md")} == set()
