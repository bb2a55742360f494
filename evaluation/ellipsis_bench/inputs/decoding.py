"""From a file's bytes to its text."""

import logging
import re

from ellipsis_bench.errors import BenchError

log = logging.getLogger(__name__)

# Encodings that spreadsheets save. With every encoding to choose from, short files are misread.
UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
WINDOWS = (*(f"cp{page}" for page in range(1250, 1259)), "cp874", "cp932", "cp949")
ENCODINGS = (*UNICODE, *WINDOWS, "gb18030", "big5hkscs", "mac-roman")


def decode(name: str, content: bytes, named: str | None) -> str:
    """The text, with every line ending in a line feed."""
    import chardet  # noqa: PLC0415 (GPU hosts lack it)

    encoding = named or chardet.detect(
        content,
        max_bytes=len(content) + 1,  # the first accent may be far down
        include_encodings=ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    ).get("encoding")
    if not encoding or "\0" in (text := _strictly(name, content, encoding)):
        raise BenchError(f"{name} is not text. Save it as CSV UTF-8, TSV, JSON Lines or xlsx.")
    if not named and encoding not in UNICODE:
        _refuse_damaged_utf8(name, content)
        word = next((word for word in re.split(r"[ \t\r\n,;|]", text) if not word.isascii()), "")
        note = "Reading %s as %s, which gives “%s”. If that is wrong, name it with --encoding."
        log.warning(note, name, encoding, word[:60])
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def _strictly(name: str, content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except LookupError:
        raise BenchError(f"There is no encoding {encoding!r}. Name one such as cp1254.") from None
    except UnicodeDecodeError as error:
        row = len(error.object[: error.start + 1].splitlines())
        raise BenchError(
            f"{name}, row {row}, has the byte {error.object[error.start]:#x}, which is not "
            f"{encoding}. Retype that character, or name the file's encoding with --encoding."
        ) from None


def _refuse_damaged_utf8(name: str, content: bytes) -> None:
    """One stray byte rules UTF-8 out for chardet, whose next guess would garble every accent."""
    sound = content.decode(errors="ignore")
    accents = len(sound) - len(sound.encode("ascii", errors="ignore"))
    if accents >= len(content) - len(sound.encode()):
        _strictly(name, content, "utf-8")
