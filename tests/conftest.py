import pytest
from hypothesis import HealthCheck, settings

from exact.definitions.define import install, users_definitions

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_definitions_left_over():
    before = users_definitions()
    yield
    install(before)
