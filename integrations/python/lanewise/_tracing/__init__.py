"""Turns a Python function of one lane into an expression graph, and that into C++."""
