"""The two papers' experiments, with their tables beside ours."""
