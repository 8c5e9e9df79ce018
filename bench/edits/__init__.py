"""Seeded edits to C and C++ text."""
