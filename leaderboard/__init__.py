"""The results that ship with the package. `ellipsis-bench submit` adds to them."""
