"""The normal form of a paper's term, and the polynomials in which it is kept. Start reading at `normal_form.py`.

Trusted: a fault here can make an answer wrong.
"""
