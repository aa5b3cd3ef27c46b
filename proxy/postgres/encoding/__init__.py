"""Encodes a result's rows as messages."""
