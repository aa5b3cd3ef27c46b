"""A block is parsed once into `nodes`, which `interpreter` walks with its names in `frames`."""
