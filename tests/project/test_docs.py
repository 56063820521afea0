import re

from harness import ROOT

PAGES = sorted((ROOT / "docs").glob("*.md"))
README = ROOT / "README.md"


def test_links_lead_somewhere():
    broken = [
        f"{page.name}: {target}"
        for page in [README, *PAGES]
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert broken == []


def test_readme_lists_every_page():
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in README.read_text()] == []


def test_every_gap_that_the_library_records_is_explained():
    code = "".join(
        path.read_text() for folder in ("hooks", "preload") for path in (ROOT / folder).rglob("*.c")
    )
    gaps = set(re.findall(r'(?:gap_record|GAP_RECORD_ONCE)\(\s*"(\w+)"', code))
    manual = "".join(page.read_text() for page in PAGES)
    assert len(gaps) > 20
    # The Level Zero page lists its codes without their common prefix.
    codes = {gap.removeprefix("level_zero_") for gap in gaps}
    assert sorted(code for code in codes if f"`{code}`" not in manual) == []


def test_every_rule_is_explained():
    rules = re.findall(r'\{"(\w+)", find_', (ROOT / "report/findings/findings.c").read_text())
    page = (ROOT / "docs/findings.md").read_text()
    assert len(rules) > 10
    assert [rule for rule in rules if f"`{rule}`" not in page] == []
