"""Compiles C++ while the program runs, and keeps the results on disk."""
