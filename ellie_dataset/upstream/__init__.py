"""Other people's data: one pinned download, and a reader for each source."""
