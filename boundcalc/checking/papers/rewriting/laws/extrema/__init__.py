"""The laws and identities of suprema and infima. Trusted."""

from boundcalc.checking.papers.rewriting.laws.extrema import bounds, classes, identities, simplex  # noqa: F401
