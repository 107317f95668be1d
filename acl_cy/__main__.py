"""``python -m acl_cy info``: what acl_cy uses on this machine, and why."""

import argparse
from collections.abc import Iterator

import acl_cy
from acl_cy._native import kernels
from acl_cy._native.runtime.pool import pool_bytes
from acl_cy._native.runtime.scheduler import thread_budget_reason
from acl_cy.cl.scheduler import load_pyopencl


def report() -> Iterator[tuple[str, str]]:
    yield "acl_cy", acl_cy.__version__
    yield "instruction set", f"{kernels.ISA} ({kernels.ISA_REASON})"
    yield "threads", f"{acl_cy.get_num_threads()} ({thread_budget_reason()})"
    yield "memory pool", f"keeps up to {pool_bytes()[1]:,} idle bytes (ACL_CY_POOL_BYTES)"
    try:
        yield from opencl_devices()
    except (ImportError, RuntimeError, ValueError) as error:
        yield "OpenCL", f"unavailable: {error}"


def opencl_devices() -> Iterator[tuple[str, str]]:
    load_pyopencl()
    from acl_cy.cl.device import all_devices, choose_device, title

    chosen = choose_device()
    for number, device in enumerate(all_devices()):
        yield f"OpenCL device {number}", title(device) + ", in use" * (device == chosen)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m acl_cy")
    parser.add_argument("command", choices=["info"], help="show what acl_cy uses here, and why")
    parser.parse_args()
    for topic, finding in report():
        print(f"{topic + ':':17}{finding}", flush=True)


if __name__ == "__main__":
    main()
