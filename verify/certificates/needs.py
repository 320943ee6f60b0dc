"""The laws and chains of a user's that a certificate speaks of. It names them, and runs nothing."""

import os
import shlex
from dataclasses import dataclass

from exact.base import scripts
from exact.base.errors import InputError
from exact.definitions.chains import CHAINS
from exact.definitions.laws import LAWS
from verify.conjectures.statement import Statement


@dataclass(frozen=True)
class Needs:
    definitions: list[str]
    files: list[str]
    """What the files that had been loaded were called. It only helps a reader to find them."""

    @classmethod
    def of(cls, statement: Statement) -> Needs | None:
        names = [subject.family for subject in statement.subjects() if subject.is_plain]
        files = [os.path.basename(script.source.path) for script in scripts.loaded()]
        return cls(sorted(set(names)), files) if names else None

    def require_loaded(self) -> None:
        if missing := [name for name in self.definitions if name not in (*CHAINS, *LAWS)]:
            files = self.files or ["FILE.py"]
            options = " ".join(f"--define {shlex.quote(file)}" for file in files)
            raise InputError(
                f"the certificate needs the definition of {', '.join(missing)}, which is Python "
                f"code. If you trust that code, add {options}"
            )
