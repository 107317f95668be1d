"""The libraries: how each one holds arrays, and what its statements can refer to.

Each is imported only in its own process.
"""

import ctypes
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, ClassVar

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from benchmarks.problem import Array, Problem, Spelling

OURS = "acl_cy"
LIMIT = "copy"
Names = dict[str, Any]


class Contender:
    """NumPy, and what the others have in common with it."""

    name = "numpy"
    environment: ClassVar[dict[str, str]] = {}

    def __init__(self, threads: int) -> None:
        self.names: Names = {"np": np}
        self.facts = {"version": np.__version__}

    def upload(self, array: NDArray[Any]) -> Any:
        return array

    def hold(self, base: NDArray[Any], recipe: Array) -> Any:
        """An input as this library's users would have it."""
        return recipe.apply_view(self.upload(base))

    def constant(self, value: Any) -> Any:
        return value

    def download(self, result: Any) -> NDArray[Any]:
        return np.asarray(result)

    def synchronize(self) -> None:
        """Wait for queued work."""

    def forms(self, problem: Problem) -> dict[str, Spelling]:
        """What to time, by label."""
        given = problem.peers.get(self.name, ())
        spellings = [Spelling(each) if isinstance(each, str) else each for each in given]
        return {spelling.statement: spelling for spelling in spellings}

    def adapt(self, spelling: Spelling, names: Names, expected: NDArray[Any]) -> Spelling:
        """The Python to run for a spelling; adds to `names` what that needs."""
        return spelling


class AclCy(Contender):
    name = OURS
    prefix = "NE"

    def __init__(self, threads: int) -> None:
        import acl_cy
        from acl_cy._native.kernels import ISA

        acl_cy.set_num_threads(threads)
        self.names = {"acl": acl_cy, "configured": self.configured}
        self.facts = {"version": acl_cy.__version__, "isa": ISA}

    def forms(self, problem: Problem) -> dict[str, Spelling]:
        forms = {"call": Spelling(problem.call, problem.setup)}
        if problem.configure:
            setup = f"from acl_cy import core; function = configured({problem.configure})"
            forms["out="] = Spelling(problem.call.removesuffix(")") + ", out=out)", result="out")
            forms["class"] = Spelling("function.run()", setup, result="out")
        return forms

    def adapt(self, spelling: Spelling, names: Names, expected: NDArray[Any]) -> Spelling:
        if spelling.result == "out":
            names["out"] = self.upload(np.zeros_like(expected, subok=False))
        return spelling

    def configured(self, name: str, *arguments: Any) -> Any:
        from acl_cy import functions

        function = getattr(functions, self.prefix + name)()
        function.configure(*map(self.as_tensors, arguments))
        return function

    def as_tensors(self, argument: Any) -> Any:
        from acl_cy.runtime import Tensor

        if isinstance(argument, list):
            return [self.as_tensors(member) for member in argument]
        return Tensor.from_numpy(argument) if isinstance(argument, np.ndarray) else argument


class Torch(Contender):
    name = "torch"
    device = "cpu"
    # Huge pages, which NumPy asks for by default, take most of the cost out of a large result.
    environment: ClassVar = {"THP_MEM_ALLOC_ENABLE": "1"}

    def __init__(self, threads: int) -> None:
        import torch

        torch.set_num_threads(threads)
        self.torch = torch
        self.names = {"torch": torch}
        self.facts = {"version": str(torch.__version__)}

    def upload(self, array: NDArray[Any]) -> Any:
        as_bytes = self.torch.from_numpy(array.view(np.uint8))  # from_numpy refuses bfloat16.
        return as_bytes.to(self.device).view(self.constant(array.dtype))

    def hold(self, base: NDArray[Any], recipe: Array) -> Any:
        """PyTorch has no negative strides, so its users flip: `adapt` adds that to the job."""
        view = recipe.apply_view(base)
        backward = tuple(axis for axis, stride in enumerate(view.strides) if stride < 0)
        view = np.flip(view, backward)
        tensor = self.upload(base).as_strided(
            view.shape,
            [stride // base.itemsize for stride in view.strides],
            (view.ctypes.data - base.ctypes.data) // base.itemsize,
        )
        tensor.backward_axes = backward
        return tensor

    def adapt(self, spelling: Spelling, names: Names, expected: NDArray[Any]) -> Spelling:
        def flipped(name: str, value: Any) -> str:
            if isinstance(value, list) and any(member.backward_axes for member in value):
                members = (flipped(f"{name}[{i}]", member) for i, member in enumerate(value))
                return f"[{', '.join(members)}]"
            axes = getattr(value, "backward_axes", ())
            return f"{name}.flip{axes}" if axes else name

        words = re.split(r"(\w+)", spelling.statement)
        return replace(spelling, statement="".join(flipped(w, names.get(w)) for w in words))

    def constant(self, value: Any) -> Any:
        return getattr(self.torch, value.name) if isinstance(value, np.dtype) else value.item()

    def download(self, result: Any) -> NDArray[Any]:
        if result.dtype == self.torch.bfloat16:
            return self.download(result.view(self.torch.int16)).view(ml_dtypes.bfloat16)
        return np.asarray(result.cpu().numpy())


class TorchCompile(Torch):
    """Not an eager peer, so it runs only when asked for. It needs a C++ compiler."""

    name = "torch.compile"

    def forms(self, problem: Problem) -> dict[str, Spelling]:
        self.torch.compiler.reset()  # Each shape gets code of its own.
        return super().forms(problem)


class OnnxRuntime(Contender):
    """Its spellings are graphs that compute `y`. Types and lists go in braces."""

    name = "onnxruntime"

    def __init__(self, threads: int) -> None:
        import onnx
        import onnxruntime

        self.onnx, self.runtime = onnx, onnxruntime
        # With a pool each, one spelling's spinning threads would slow the next.
        onnxruntime.set_global_thread_pool_sizes(threads, 1)
        self.options = onnxruntime.SessionOptions()
        self.options.use_per_session_threads = False
        self.options.log_severity_level = 4
        self.names = {}
        self.facts = {"version": onnxruntime.__version__}

    def adapt(self, spelling: Spelling, names: Names, expected: NDArray[Any]) -> Spelling:
        feeds, fields = {}, {}
        for name, value in names.items():
            if isinstance(value, np.ndarray):
                feeds[name] = value
            elif isinstance(value, list):
                members = {f"{name}{i}": member for i, member in enumerate(value)}
                feeds |= members
                fields[name] = ", ".join(members)
            elif isinstance(value, np.dtype):
                fields[name] = str(self.type_code(value))
        constants = {name: value for name, value in names.items() if isinstance(value, np.generic)}
        model = self.model(spelling.statement.format(**fields), feeds, constants, expected)
        session = self.runtime.InferenceSession(model, self.options, ["CPUExecutionProvider"])
        names |= {"session": session, "outputs": ["y"], "feeds": feeds}
        if all(array.dtype != ml_dtypes.bfloat16 for array in (expected, *feeds.values())):
            return Spelling("session.run(outputs, feeds)")
        # `run` refuses bfloat16. A binding is the quickest way left, and even reuses its output.
        binding = names["binding"] = session.io_binding()
        for name, array in feeds.items():
            code = self.type_code(array.dtype)
            binding.bind_input(name, "cpu", 0, code, array.shape, array.ctypes.data)
        binding.bind_output("y")
        return Spelling("session.run_with_iobinding(binding)", result="binding.get_outputs()")

    def type_code(self, dtype: np.dtype[Any]) -> int:
        return int(self.onnx.helper.np_dtype_to_tensor_dtype(dtype))

    def model(self, nodes: str, feeds: Names, constants: Names, expected: NDArray[Any]) -> bytes:
        def declare(name: str, array: NDArray[Any]) -> Any:
            code = self.type_code(array.dtype)
            return self.onnx.helper.make_tensor_value_info(name, code, array.shape)

        header = '<ir_version: 10, opset_import: ["": 21]>'
        model = self.onnx.parser.parse_model(f"{header} job () => () {{ {nodes} }}")
        model.graph.input.extend(declare(name, array) for name, array in feeds.items())
        model.graph.output.append(declare("y", expected))
        for name, value in constants.items():
            model.graph.initializer.append(self.onnx.numpy_helper.from_array(np.array(value), name))
        return bytes(model.SerializeToString())

    def download(self, result: Any) -> NDArray[Any]:
        (y,) = result
        if isinstance(y, np.ndarray):
            return y
        dtype = self.onnx.helper.tensor_dtype_to_np_dtype(y.element_type())
        memory = (ctypes.c_char * y.tensor_size_in_bytes()).from_address(y.data_ptr())
        return np.frombuffer(memory, dtype).reshape(y.shape()).copy()


class OpenCV(Contender):
    name = "opencv"

    def __init__(self, threads: int) -> None:
        import cv2

        cv2.setNumThreads(threads)
        self.names = {"cv2": cv2}
        self.facts = {"version": cv2.__version__}

    def constant(self, value: Any) -> Any:
        if not isinstance(value, np.dtype):
            return value
        kind = {"u": "U", "i": "S", "f": "F", "V": "BF"}[value.kind]
        return getattr(self.names["cv2"], f"CV_{8 * value.itemsize}{kind}")


class HostCopy(Contender):
    """The limit: the C library's memcpy on every thread."""

    name = LIMIT
    # Left alone, glibc may judge one thread's part small enough to be written through the cache.
    environment: ClassVar = {"GLIBC_TUNABLES": "glibc.cpu.x86_non_temporal_threshold=0x40000"}

    def __init__(self, threads: int) -> None:
        pool = ThreadPoolExecutor(threads)

        def copy_part(target: NDArray[Any], source: NDArray[Any], passes: int) -> None:
            for _ in range(passes):
                np.copyto(target, source)

        def copy(target: NDArray[Any], source: NDArray[Any], passes: int) -> None:
            parts = np.array_split(target, threads), np.array_split(source, threads)
            list(pool.map(copy_part, *parts, [passes] * threads))

        self.names = {"copy": copy}
        self.facts = {}
