"""From a user's file or Python object to a table of text. `reading.read_table` is the way in."""
