"""From a grammar and a lexicon to sentences and minimal pairs."""
