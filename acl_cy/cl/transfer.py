"""Copying bytes between the host and a device."""

from __future__ import annotations

import threading
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyopencl
from numpy.typing import NDArray

from acl_cy._native.bindings.cast import cast

Bytes = NDArray[np.uint8]

STAGE_BYTES = 8 << 20
STAGE_COUNT = 3
SMALL_IN_FLIGHT = 64
SMALL_BYTES = 256 << 10  # Below this, the driver's own staging is as fast.


@dataclass
class Stage:
    """Pinned host memory, and the last transfer that used it."""

    memory: Bytes
    transfer: pyopencl.Event | None = None

    def wait(self) -> None:
        if self.transfer is not None:
            self.transfer.wait()


class Transfers:
    """Large copies go through a ring of pinned buffers: while the bus moves one, the CPU's threads
    fill or empty the next. The driver does the same for pageable memory, but on one thread.
    """

    def __init__(self, device: pyopencl.Device) -> None:
        self.staged_from = float("inf") if device.host_unified_memory else SMALL_BYTES
        self.stages: deque[Stage] = deque()  # The one that was used longest ago is first.
        self.lock = threading.Lock()
        # Each event holds its copy of the bytes. Dropping one waits for it.
        self.small_uploads: deque[pyopencl.Event] = deque(maxlen=SMALL_IN_FLIGHT)

    def next_stage(self, queue: pyopencl.CommandQueue) -> Stage:
        if len(self.stages) < STAGE_COUNT:
            flags = pyopencl.mem_flags.ALLOC_HOST_PTR | pyopencl.mem_flags.READ_WRITE
            buffer = pyopencl.Buffer(queue.context, flags, STAGE_BYTES)
            self.stages.append(Stage(map_buffer(queue, buffer)))
        else:
            self.stages.rotate(-1)
        return self.stages[-1]

    def upload(self, queue: pyopencl.CommandQueue, buffer: Any, offset: int, source: Bytes) -> None:
        """`source` may change once this returns."""
        if source.size < min(self.staged_from, SMALL_BYTES):
            self.small_uploads.append(
                pyopencl.enqueue_copy(
                    queue, buffer, source.tobytes(), dst_offset=offset, is_blocking=False
                )
            )
            return
        if source.size < self.staged_from:
            pyopencl.enqueue_copy(queue, buffer, source, dst_offset=offset)
            return
        with self.lock:
            for start in range(0, source.size, STAGE_BYTES):
                part, stage = source[start : start + STAGE_BYTES], self.next_stage(queue)
                stage.wait()
                staged = cast(part, np.uint8, out=stage.memory[: part.size])
                stage.transfer = pyopencl.enqueue_copy(
                    queue, buffer, staged, dst_offset=offset + start, is_blocking=False
                )
                queue.flush()

    def download(
        self, queue: pyopencl.CommandQueue, target: Bytes, buffer: Any, offset: int
    ) -> None:
        if target.size < self.staged_from:
            pyopencl.enqueue_copy(queue, target, buffer, src_offset=offset)
            return
        in_flight: list[tuple[Stage, Bytes]] = []

        def empty_oldest() -> None:
            stage, part = in_flight.pop(0)
            stage.wait()
            cast(stage.memory[: part.size], np.uint8, out=part)

        with self.lock:
            for start in range(0, target.size, STAGE_BYTES):
                if len(in_flight) == STAGE_COUNT:
                    empty_oldest()
                part, stage = target[start : start + STAGE_BYTES], self.next_stage(queue)
                stage.transfer = pyopencl.enqueue_copy(
                    queue,
                    stage.memory[: part.size],
                    buffer,
                    src_offset=offset + start,
                    is_blocking=False,
                )
                queue.flush()
                in_flight.append((stage, part))
            while in_flight:
                empty_oldest()


def map_buffer(queue: pyopencl.CommandQueue, buffer: Any, writable: bool = True) -> Bytes:
    """All of a buffer. The result's `base` releases the mapping."""
    flags: Any = pyopencl.map_flags.READ | (pyopencl.map_flags.WRITE if writable else 0)
    memory, _ = pyopencl.enqueue_map_buffer(
        queue, buffer, flags, 0, (buffer.size,), np.dtype(np.uint8)
    )
    return np.asarray(memory)
