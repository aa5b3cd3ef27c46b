"""COPY INTO a location."""
