"""Print one of pyproject.toml's lists of requirements, for pip: an extra, a group, or "build".

`pip install ".[test]"` would find the same list, but also compile the package a second time.
"""

import sys
import tomllib
from pathlib import Path

settings = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
lists = {
    "build": settings["build-system"]["requires"] + settings["project"]["dependencies"],
    **settings["project"]["optional-dependencies"],
    **settings["dependency-groups"],
}
print(*lists[sys.argv[1]], sep="\n")
