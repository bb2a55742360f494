"""Recognise separable verbs, whose particle no rule can put at the end of the clause."""

import re

# Over, onder, door, om and voor are left out: only the stress tells whether they separate.
PARTICLE = re.compile(
    r"aan|af|bij|binnen|buiten|in|mee|na|neer|op|rond|samen|tegen|terug|thuis|toe|uit|vast|weg"
    r"|achter|bekend|deel|dood|gade|goed|kwijt|leeg|lief|los|plaats|schoon|stil|teleur|voort|vrij"
)
VERB = re.compile(r".*[aeiou][^aeiou]+en|g?aan|staan|slaan|zien|doen|.*[aeiou]{2}ien")
LOOKALIKE = re.compile(
    r"aan(bidden|schouwen|vaarden)|achter(halen|volgen)|interviewen|liefkozen|vrijwaren"
    r"|op(enbaren|enen|ereren|peren|poneren|teren|timaliseren)"
    r"|(in|na|stil|toe)\w*([^aeiov]e|ë|ove)ren"
)


def is_separable(forms: list[str], infinitive: str) -> bool:
    """Whether a form is two words, as "belt op" is, or the verb opens with a particle."""
    if any(len(form.split()) > 1 for form in forms):
        return True
    particle = PARTICLE.match(infinitive)
    rest = infinitive[particle.end() :] if particle else ""
    return bool(VERB.fullmatch(rest)) and not LOOKALIKE.fullmatch(infinitive)
