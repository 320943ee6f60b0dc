import pytest
from hypothesis import HealthCheck, settings

from exact.definitions.define import install, users_definitions

# Importing it for doctests would define its chains for every test.
collect_ignore = ["verify/definitions_of_a_user.py"]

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
