"""The laws that need to know what a mean runs over, and with which law.

Trusted: a fault here can make an answer wrong.
"""
