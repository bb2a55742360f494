"""The subject-verb probe of Haagen et al. (2022)."""
