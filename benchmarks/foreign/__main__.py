"""Call the function that a file names, and leave the answer in that file."""

import pickle
import sys
from pathlib import Path
from pkgutil import resolve_name

from benchmarks.foreign.timing import timed

file = Path(sys.argv[1])
name, arguments, is_timed = pickle.loads(file.read_bytes())
answer = resolve_name(f"benchmarks.foreign.{name}")(*arguments)
file.write_bytes(pickle.dumps(timed(answer) if is_timed else answer))
