"""What every other part uses: errors, types, the clock and the server's settings."""
