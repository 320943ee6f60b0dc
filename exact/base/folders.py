"""Where this project and the libraries are installed. All other files are the user's."""

import sysconfig
from functools import cache
from pathlib import Path
from site import getsitepackages, getusersitepackages

PROJECT = Path(__file__).parents[2]
"""The folder that holds the project's packages."""


@cache
def library_folders() -> list[str]:
    standard = sysconfig.get_paths()
    return [standard["stdlib"], standard["platstdlib"], *getsitepackages(), getusersitepackages()]
