"""A Hub-ready `evaluate` folder, installed so that `publish` can upload it."""
