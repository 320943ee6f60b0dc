"""What is installed, for the heading of the table."""

import platform
from collections.abc import Sequence
from importlib import metadata


def described(names: Sequence[str]) -> str:
    installed = (found for name in names for found in list(metadata.distributions(name=name))[:1])
    versions = (f"{found.name} {found.version}" for found in installed)
    return ", ".join([f"Python {platform.python_version()}", *versions])
