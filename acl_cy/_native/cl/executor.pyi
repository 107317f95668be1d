from typing_extensions import disjoint_base

from acl_cy._native.cl.constants import ConstantCache
from acl_cy._native.cl.faults import FaultLog
from acl_cy._native.cl.launch import Launcher
from acl_cy._native.cl.storage import Allocator
from acl_cy._native.cl.tensor import DeviceTensor
from acl_cy._native.runtime.backend import Backend
from acl_cy.cl.device import Traits

@disjoint_base
class Executor(Backend):
    allocator: Allocator
    launcher: Launcher
    def __init__(self, name: str, tensor_type: type[DeviceTensor], faults: FaultLog) -> None: ...
    @property
    def faults(self) -> FaultLog: ...
    @property
    def constants(self) -> ConstantCache: ...
    def set_features(self, traits: Traits) -> None: ...
