"""A request that is turned down."""

from collections.abc import Mapping
from http import HTTPStatus


class Refusal(Exception):
    """Its message is for the client, and never holds a token."""

    def __init__(
        self,
        status: HTTPStatus,
        message: str,
        headers: Mapping[str, str] | None = None,
        heading: str = "Sorry",
    ) -> None:
        super().__init__(message)
        self.status, self.headers, self.heading = status, headers or {}, heading
