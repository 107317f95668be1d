"""A contender's process, from both ends of its pipe."""

import gc
import os
import signal
import subprocess
import sys
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.contenders import Contender
from benchmarks.problem import Problem
from benchmarks.trial import Trial, summarize

ROOT = Path(__file__).parents[1]
PATIENCE = 120  # Seconds without an answer before a process counts as hung.
SLOWS_NUMPY = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class ContenderError(Exception):
    """A contender raised, crashed or hung."""


class Worker:
    """Keeps the process stopped between requests, so that its idle threads take no one's core."""

    def __init__(self, contender: type[Contender], threads: int) -> None:
        self.contender, self.threads = contender, threads
        self.start()

    def start(self) -> None:
        """Launch the process; the first answer is the contender's facts."""
        inherited = {name: text for name, text in os.environ.items() if name not in SLOWS_NUMPY}
        self.pipe, far_end = Pipe()
        with far_end:
            self.process = subprocess.Popen(
                [sys.executable, "-m", __name__, str(far_end.fileno())],
                cwd=ROOT,
                env=inherited | self.contender.environment | {"OMP_NUM_THREADS": str(self.threads)},
                pass_fds=[far_end.fileno()],
                process_group=0,  # If we are killed, the system hangs up on a stopped group.
            )
        self.send("load", self.contender, self.threads)

    def send(self, *request: Any) -> None:
        if self.process.poll() is not None:
            self.pipe.close()
            self.start()
            self.receive()
        self.process.send_signal(signal.SIGCONT)
        self.pipe.send(request)

    def receive(self) -> Any:
        try:
            if not self.pipe.poll(PATIENCE):
                self.close()
                raise ContenderError(f"no answer in {PATIENCE} s")
            succeeded, answer = self.pipe.recv()
        except (EOFError, ConnectionError):
            raise ContenderError(f"crashed with status {self.process.wait()}") from None
        self.process.send_signal(signal.SIGSTOP)
        if not succeeded:
            raise ContenderError(answer)
        return answer

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.pipe.close()


class Server:
    """The requests that a process answers."""

    contender: Contender
    trial: Trial | None = None

    def load(self, contender: type[Contender], threads: int) -> dict[str, str]:
        # After freeing a large block, as any long-lived program has, glibc stops handing smaller
        # ones back to the system. Without this, peers would fault in every result's pages.
        np.empty(30 << 20, np.uint8)
        self.contender = contender(threads)
        gc.freeze()  # So that collecting does not walk through the library each time.
        return self.contender.facts

    def check(self, problem: Problem, folder: Path) -> tuple[list[str], dict[str, str]]:
        """The labels of the forms that are right, and the faults of the others."""
        self.trial = None
        gc.collect()  # The last problem's arrays go first.
        self.trial = Trial(self.contender, problem, folder)
        return list(self.trial.stopwatches), self.trial.faults

    def sample(self, labels: list[str], duration: float) -> list[float]:
        if self.trial is None:
            raise RuntimeError("the process was restarted")
        return [self.trial.stopwatches[label].sample(duration) for label in labels]


def serve(pipe: Connection) -> None:
    server = Server()
    while True:
        method, *arguments = pipe.recv()
        try:
            pipe.send((True, getattr(server, method)(*arguments)))
        except Exception as error:
            pipe.send((False, summarize(error)))


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):  # The benchmark has gone.
        serve(Connection(int(sys.argv[1])))
