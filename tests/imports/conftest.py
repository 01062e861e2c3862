import pytest

pytest.register_assert_rewrite("tests.imports.samples")

from tests.imports.samples import Importer  # noqa: E402


@pytest.fixture
def importer(shop):
    return Importer(shop)
