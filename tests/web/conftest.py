import pytest

from tests.web.serving import serving


@pytest.fixture(scope="module")
def url():
    """A tic-tac-toe server."""
    with serving() as url:
        yield url
