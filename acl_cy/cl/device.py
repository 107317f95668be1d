"""Choosing a device, and what the engines need to know of one."""

from __future__ import annotations

import os
from dataclasses import dataclass

import pyopencl
from pyopencl import device_fp_config, device_type

NO_DEVICE = (
    "OpenCL has no device. Install your GPU's OpenCL driver, or PoCL to run on the CPU (apt "
    "install pocl-opencl-icd). PoCL also needs a folder that it can write to: set POCL_CACHE_DIR "
    "if the home folder is read-only"
)


def all_devices() -> list[pyopencl.Device]:
    """The devices of every platform that has any."""
    devices: list[pyopencl.Device] = []
    try:
        platforms = pyopencl.get_platforms()
    except pyopencl.Error as error:
        raise RuntimeError(NO_DEVICE) from error
    for platform in platforms:
        try:
            devices += platform.get_devices()
        except pyopencl.Error:
            continue  # A driver without its hardware must not hide the others.
    if not devices:
        raise RuntimeError(NO_DEVICE)
    return devices


def title(device: pyopencl.Device) -> str:
    return f"{device.name.strip()} ({device.platform.name.strip()})"


def merit(device: pyopencl.Device) -> tuple[bool, bool, int]:
    """GPUs come first, those with memory of their own before the rest, and then the fastest."""
    return (
        bool(device.type & device_type.GPU),
        not device.host_unified_memory,
        device.max_compute_units * device.max_clock_frequency,
    )


def choose_device() -> pyopencl.Device:
    """The best device, of those that ACL_CY_DEVICE allows."""
    devices = all_devices()
    wanted = os.environ.get("ACL_CY_DEVICE", "").strip().lower()
    if wanted.isdecimal() and int(wanted) < len(devices):
        return devices[int(wanted)]
    if kind := {"cpu": device_type.CPU, "gpu": device_type.GPU}.get(wanted):
        matches = [device for device in devices if device.type & kind]
    else:
        matches = [device for device in devices if wanted in title(device).lower()]
    if not matches or (wanted.isdecimal() and len(wanted) < 3):
        listing = "; ".join(f"{i}: {title(device)}" for i, device in enumerate(devices))
        raise ValueError(
            f"ACL_CY_DEVICE is {wanted!r}; it must be 'gpu', 'cpu', or the number or a part of the "
            f"name of one of these devices: {listing}"
        )
    return max(matches, key=merit)


@dataclass(frozen=True)
class Traits:
    """A device's features and limits, and the shape of the work that suits it."""

    has_double: bool
    has_subnormals: bool
    divides_exactly: bool
    argument_bytes: int  # What all of a kernel's arguments may add up to.
    group: int  # The work-group size, unless a tuner knows better.
    unroll: int  # The packs that a work-item keeps in flight.
    largest_cell: int  # Tensors up to this size share buffers.
    narrow_limit: int = 1 << 31  # Buffers from this size need 64-bit offsets.

    @classmethod
    def of(cls, device: pyopencl.Device) -> Traits:
        floats, is_discrete = device.single_fp_config, not device.host_unified_memory
        return cls(
            has_double="cl_khr_fp64" in device.extensions.split(),
            has_subnormals=bool(floats & device_fp_config.DENORM),
            divides_exactly=bool(floats & device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT),
            argument_bytes=device.max_parameter_size,
            group=1 << (min(256, device.max_work_group_size).bit_length() - 1),
            unroll=2 if device.type & device_type.GPU else 1,
            largest_cell=1 << 20 if device.type == device_type.GPU and is_discrete else 0,
        )
