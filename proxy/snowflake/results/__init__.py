"""A statement's rows on their way to a client: described, encoded by column, and kept until they are fetched."""
