"""The front ends: each speaks one wire protocol to clients, and runs their statements on the engine."""
