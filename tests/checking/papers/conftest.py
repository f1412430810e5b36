import pytest

import boundcalc as bc
from boundcalc.checking.papers.proving.translated import TranslatedProver
from boundcalc.checking.papers.refuting import LinkRefutation

PREAMBLE = r"\documentclass{article}\newtheorem{lemma}{Lemma}\newcommand{\E}{\mathbb{E}}"


@pytest.fixture
def check(tmp_path):
    def links(body, preamble="", **options):
        path = tmp_path / "main.tex"
        path.write_text(f"{PREAMBLE}{preamble}\\begin{{document}}\n{body}\n\\end{{document}}", encoding="utf-8")
        return bc.check_paper(path, **{"seconds": 30, **options}).links

    return links


@pytest.fixture
def by_rewriting_alone(monkeypatch):
    """No search for a counterexample, and no translation."""
    for search in "among_numbers", "among_objects":
        monkeypatch.setattr(LinkRefutation, search, lambda *_: None)
    for method in "narrowly", "widely":
        monkeypatch.setattr(TranslatedProver, method, lambda *_, **__: None)
