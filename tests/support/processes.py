"""Running code in a fresh interpreter, for what happens once in a process or might end it."""

import ast
import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import acl_cy as acl

IMPORT_PATH = [Path(acl.__file__).parents[1], Path(__file__).parents[2]]
INHERITED_LIMITS = ("ACL_CY_ISA", "ACL_CY_POOL_BYTES", "OMP_NUM_THREADS")
PATIENCE = 120  # Seconds. Only a hang takes this long.


def start_python(code, **variables):
    environment = {name: text for name, text in os.environ.items() if name not in INHERITED_LIMITS}
    return subprocess.Popen(
        [sys.executable, "-X", "faulthandler", "-c", textwrap.dedent(code)],
        env={**environment, "PYTHONPATH": os.pathsep.join(map(str, IMPORT_PATH)), **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def outcome(process):
    """The Python literal that a process printed, if any. It must succeed."""
    __tracebackhide__ = True
    try:
        output, errors = process.communicate(timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGABRT)  # Its children too; each prints its stack.
        output, errors = process.communicate()
    assert process.returncode == 0, errors
    return ast.literal_eval(output.strip() or "None")


def run_python(code, **variables):
    """Run `code` with these environment variables, and return the literal that it prints."""
    __tracebackhide__ = True
    return outcome(start_python(code, **variables))
