import pytest

from library.safety.apis import APIS


@pytest.fixture(params=APIS)
def api(request):
    return APIS[request.param]
