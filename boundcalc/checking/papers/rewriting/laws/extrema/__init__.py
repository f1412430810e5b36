"""The laws and identities of suprema and infima.

Trusted: a fault here can make an answer wrong.
"""
