"""Task history: the stored records, the recorder that writes them, and the views and functions that show them."""
