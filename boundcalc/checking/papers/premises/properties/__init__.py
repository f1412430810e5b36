"""What a paper says that a name is, such as Lipschitz, normal or a minimiser, as the facts that this stands for.

Trusted: a fault here can make an answer wrong.
"""
