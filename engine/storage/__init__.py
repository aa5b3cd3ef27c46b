"""Versioned rows, durable records, locks and transactions."""
