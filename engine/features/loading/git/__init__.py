"""Git repositories, as read-only stages over the local clone that `--map-url` gives for the origin.

FETCH notes which commit each branch and tag of the clone is at. `@repo/branches/main/a.sql` is then read from that
commit, and never from the clone's working tree. The origin is not contacted.
"""
