"""Runs data metric functions on their tables' schedules, and keeps the results."""
