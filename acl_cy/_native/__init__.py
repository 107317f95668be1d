"""Compiled modules. Their sources are under src_pyx, at the same paths."""
