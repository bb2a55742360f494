"""Does the preference between two nouns follow the elided verb?"""
