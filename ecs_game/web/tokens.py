"""The secret part of each URI."""

import base64
import hmac
import secrets
from enum import StrEnum

_RANDOM_BYTES = 18
_RANDOM_LETTERS = 24
_SIGNATURE_BYTES = 9
LETTERS = 36


class Kind(StrEnum):
    """What a token gives. The value is the first part of its path."""

    SEAT = "seats"
    MOVE = "moves"
    INVITATION = "invitations"


class Mint:
    """Tokens of 144 random bits from the operating system, and a signature.

    The signature grants nothing. It tells a token that is spent from one that never was, with no
    list of spent ones, which would grow without end.
    """

    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)

    def issue(self, kind: Kind) -> str:
        return self._signed(kind, secrets.token_urlsafe(_RANDOM_BYTES))

    def issued(self, kind: Kind, token: str) -> bool:
        return token.isascii() and hmac.compare_digest(
            token, self._signed(kind, token[:_RANDOM_LETTERS])
        )

    def _signed(self, kind: Kind, random: str) -> str:
        signature = hmac.digest(self._key, f"{kind}/{random}".encode(), "sha256")
        return random + base64.urlsafe_b64encode(signature[:_SIGNATURE_BYTES]).decode()
