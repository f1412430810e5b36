"""The laws of vectors and matrices that their normal form does not hold.

Trusted: a fault here can make an answer wrong.
"""
