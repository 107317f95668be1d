from typing import final

import pyopencl

from acl_cy._native.cl.programs import ProgramCache
from acl_cy.cl.tuner import CLTuner, Group

@final
class Launcher:
    tuner: CLTuner | None
    group: int
    unroll: int
    def __new__(cls, queue: pyopencl.CommandQueue, programs: ProgramCache) -> Launcher: ...
    @property
    def queue(self) -> pyopencl.CommandQueue: ...
    @property
    def programs(self) -> ProgramCache: ...
    @property
    def count(self) -> int: ...
    def set_queue(self, queue: pyopencl.CommandQueue) -> None: ...

@final
class Trial:
    def __call__(self, group: Group) -> None: ...
