"""What can hold together at one outcome.

Trusted: a fault here can make an answer wrong.
"""
