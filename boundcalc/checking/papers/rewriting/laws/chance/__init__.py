"""The laws of tails, of indicators and of probabilities.

Trusted: a fault here can make an answer wrong.
"""
