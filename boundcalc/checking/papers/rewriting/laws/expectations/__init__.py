"""The laws that need to know what a mean runs over, and with which law. They are trusted."""

from boundcalc.checking.papers.rewriting.laws.expectations import averaging, moments, symmetry

__all__ = ["averaging", "moments", "symmetry"]
