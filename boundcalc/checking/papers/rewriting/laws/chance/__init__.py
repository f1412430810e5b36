"""The laws of tails, of indicators and of probabilities.

Trusted: a fault here can make an answer wrong.
"""

from boundcalc.checking.papers.rewriting.laws.chance import contraction, indicators, tails

__all__ = ["contraction", "indicators", "tails"]
