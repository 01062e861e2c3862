import pytest

from tests.imports.samples import Importer


@pytest.fixture
def importer(shop):
    return Importer(shop)
