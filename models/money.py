"""Money: whole fen inside, a two-decimal string outside, and never a float."""

import re
from collections.abc import Sequence

from models import text
from models.errors import Invalid

Fen = int

MOST: Fen = 99_999_999_99

YUAN = "CNY"
UNNAMED_CURRENCY = "XXX"  # Whichever the store sells in.

_AMOUNT = re.compile(
    r"""(?:[¥￥]|RMB|CNY)?\s*
        (?P<minus>[-−])?
        (?P<yuan>[1-9][0-9]{0,2}(?:,[0-9]{3}){1,9}|[0-9]{1,30}|(?=[.。][0-9]))
        (?:[.。](?P<fraction>[0-9]*))?
        \s*(?:元|块|RMB|CNY)?""",
    re.VERBOSE | re.IGNORECASE,
)


def parse(typed: str) -> Fen | None:
    """A positive amount as people type it, such as ¥1,299.5 or 19.9元; None if blank."""
    if not (typed := text.narrow(typed)):
        return None
    if not (match := _AMOUNT.fullmatch(" ".join(typed.split()))):
        raise Invalid("not_an_amount")
    fraction = match["fraction"] or ""
    # Even 1.000 is refused: in much of the world it is a thousand.
    if len(fraction) > 2:
        raise Invalid("too_many_decimals")
    fen = int(match["yuan"].replace(",", "") + fraction.ljust(2, "0"))
    if match["minus"] or not fen:
        raise Invalid("not_positive")
    if fen > MOST:
        raise Invalid("number_too_large", limit=show(MOST))
    return fen


def show(fen: Fen) -> str:
    return f"{fen // 100}.{fen % 100:02}" if fen >= 0 else "-" + show(-fen)


def grouped(fen: Fen) -> str:
    """For people to read: 1,299.50. Programs and files get `show`."""
    return f"{fen // 100:,}.{fen % 100:02}" if fen >= 0 else "-" + grouped(-fen)


def share(total: Fen, weights: Sequence[int]) -> list[Fen]:
    """In proportion, and to the fen. Shared by caps, a total within their sum exceeds none."""
    shares = [max(1, total * weight // sum(weights)) for weight in weights]
    heaviest = sorted(range(len(weights)), key=lambda at: -weights[at])
    for at in heaviest[: max(0, total - sum(shares))]:
        shares[at] += 1
    for _ in range(sum(shares) - total):
        shares[shares.index(max(shares))] -= 1
    return shares
