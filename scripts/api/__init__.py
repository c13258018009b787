"""Builds the library's table of CUDA functions from the toolkit's headers."""
