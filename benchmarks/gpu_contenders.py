"""The libraries that run on a GPU."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.contenders import LIMIT, AclCy, Contender, Torch

COPY_KERNEL = """
kernel void copy(global uint4* target, global const uint4* source) {
    target[get_global_id(0)] = source[get_global_id(0)];
}
"""


class AclCyOpenCL(AclCy):
    prefix = "CL"

    def __init__(self, threads: int) -> None:
        super().__init__(threads)
        from acl_cy import cl

        self.cl = self.names["cl"] = cl
        self.facts["device"] = cl.CLScheduler.get().queue.device.name.strip()

    def upload(self, array: NDArray[Any]) -> Any:
        return self.cl.to_device(array)

    def download(self, result: Any) -> NDArray[Any]:
        return np.asarray(result.numpy())

    def synchronize(self) -> None:
        self.cl.synchronize()


class TorchCuda(Torch):
    device = "cuda"

    def __init__(self, threads: int) -> None:
        super().__init__(threads)
        self.facts["device"] = self.torch.cuda.get_device_name()

    def synchronize(self) -> None:
        self.torch.cuda.synchronize()


class CuPy(Contender):
    name = "cupy"

    def __init__(self, threads: int) -> None:
        import cupy

        self.cupy = cupy
        self.names = {"cupy": cupy}
        card = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode()
        self.facts = {"version": cupy.__version__, "device": card}

    def upload(self, array: NDArray[Any]) -> Any:
        # `asarray` would first pin as much host memory again, which is slow.
        as_bytes = array.view(np.uint8)
        held = self.cupy.empty(as_bytes.shape, np.uint8)
        held.set(as_bytes)
        return held.view(array.dtype)

    def download(self, result: Any) -> NDArray[Any]:
        return np.asarray(result.get())

    def synchronize(self) -> None:
        self.cupy.cuda.runtime.deviceSynchronize()


class DeviceCopy(Contender):
    """The limit: the driver's own copy and a plain kernel, on the device that acl_cy picks."""

    name = LIMIT

    def __init__(self, threads: int) -> None:
        import pyopencl
        import pyopencl.array

        from acl_cy import cl

        self.queue = cl.CLScheduler.get().queue
        self.to_device = partial(pyopencl.array.to_device, self.queue)

        def copy(target: Any, source: Any, passes: int) -> None:
            memory = source if isinstance(source, np.ndarray) else source.data
            for _ in range(passes):
                pyopencl.enqueue_copy(self.queue, target.data, memory)

        kernel = pyopencl.Program(self.queue.context, COPY_KERNEL).build().copy

        def copy_by_kernel(target: Any, source: Any, passes: int) -> None:
            for _ in range(passes):
                kernel(self.queue, (source.nbytes // 16,), (256,), target.data, source.data)

        self.names = {"copy": copy, "copy_by_kernel": copy_by_kernel}
        self.facts = {}

    def upload(self, array: NDArray[Any]) -> Any:
        return self.to_device(array)

    def download(self, result: Any) -> NDArray[Any]:
        return np.asarray(result.get())

    def synchronize(self) -> None:
        self.queue.finish()
