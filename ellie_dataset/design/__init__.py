"""The quintuplet design, which ELLie, our own set and users' items share."""
