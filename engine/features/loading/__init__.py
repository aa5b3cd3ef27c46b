"""Files in and files out: stages, file formats, COPY INTO and queries on staged files."""
