"""Strings and binaries."""
