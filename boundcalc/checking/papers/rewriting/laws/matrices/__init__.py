"""The laws of vectors and matrices that their normal form does not hold.

Trusted: a fault here can make an answer wrong.
"""

from boundcalc.checking.papers.rewriting.laws.matrices import arrays, bounds, coordinates, entries, inverses, spectra

__all__ = ["arrays", "bounds", "coordinates", "entries", "inverses", "spectra"]
