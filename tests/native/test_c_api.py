"""The C API, from ctypes."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_int32, c_size_t, c_uint64, c_void_p

import numpy as np
import pytest

from tests.native import c_api as c
from tests.native.c_api import (
    DST,
    INVALID_ARGUMENT,
    SRC,
    create,
    describe,
    get,
    last_error,
    lib,
    ok,
)
from tests.support.processes import run_python

FLOATS, BYTES = describe((3,)), describe((3,), "uint8")
VALUES = np.array([-1, 2.5, 300], "f4")


@pytest.fixture(params=[c.CPU, pytest.param(c.OPENCL, marks=pytest.mark.opencl)])
def session(request):
    return c.Session(request.param)


@pytest.fixture
def cpu():
    return c.Session(c.CPU)


def test_the_version():
    function = lib["AclVersionInfo"]
    function.restype = ctypes.POINTER(c_int32 * 3)
    assert list(function().contents) == [0, 1, 0]


MAKERS = {
    "Context": lambda s: create(lib.AclCreateContext, c.CPU, None),
    "Queue": lambda s: create(lib.AclCreateQueue, s.ctx, None),
    "Tensor": lambda s: s.tensor(),
    "TensorPack": lambda s: s.pack({}),
    "Operator": lambda s: s.cast(FLOATS, BYTES),
}


def calls_taking(kind, s, bad, out):
    """Every call that takes a handle of one kind, with `bad` in its place."""
    pack, tensor, cast = s.pack({}), s.tensor(), s.cast(FLOATS, BYTES)
    desc, axis = byref(FLOATS), c.Axis(0)
    return [(f"Destroy{kind}", bad)] + {
        "Context": [
            ("CreateQueue", out, bad, None),
            ("CreateTensor", out, bad, desc, True),
            ("CreateTensorPack", out, bad),
            ("Cast", out, bad, desc, desc, c.CastDescriptor()),
            ("Gather", out, bad, desc, byref(BYTES), desc, axis),
            ("Concatenate", out, bad, desc, c_size_t(1), desc, axis),
            *[(name, bad, out) for name in ("GetClContext", "SetClContext", "GetClDevice")],
        ],
        "Queue": [
            ("QueueFinish", bad),
            ("RunOperator", cast, bad, pack),
            *[(name, bad, out) for name in ("GetClQueue", "SetClQueue")],
        ],
        "Tensor": [
            ("PackTensor", pack, bad, 0),
            ("TensorImport", bad, out, 0),
            *[(name, bad, out) for name in ("MapTensor", "UnmapTensor", "GetClMem")],
            *[(name, bad, out) for name in ("GetTensorSize", "GetTensorDescriptor")],
        ],
        "TensorPack": [
            ("PackTensor", bad, tensor, 0),
            ("PackTensors", bad, None, None, c_size_t(0)),
            ("RunOperator", cast, s.queue, bad),
        ],
        "Operator": [("RunOperator", bad, s.queue, pack)],
    }[kind]


@pytest.mark.parametrize("kind", MAKERS)
def test_bad_handles_are_refused_everywhere(cpu, kind):
    destroy = getattr(lib, f"AclDestroy{kind}")
    destroyed = MAKERS[kind](cpu)
    ok(destroy(destroyed))
    successor = MAKERS[kind](cpu)  # It takes the same place in the table.
    others = [make(cpu) for name, make in MAKERS.items() if name != kind]
    foreign = [ctypes.create_string_buffer(256), c_void_p(1), c_void_p(-1)]
    out = c_void_p(5)
    for bad in [None, destroyed, *foreign, *others]:
        for name, *arguments in calls_taking(kind, cpu, bad, byref(out)):
            assert getattr(lib, f"Acl{name}")(*arguments) == INVALID_ARGUMENT, name
            assert last_error().startswith(f"Acl{name}: ")
            assert last_error().endswith(f"it must be a live Acl{kind}")
    assert out.value == 5
    ok(destroy(successor))


def test_null_pointers_are_refused(session):
    ctx, tensor, desc = session.ctx, session.tensor(), byref(FLOATS)
    out, one = byref(c_void_p()), c_size_t(1)
    for status in [
        lib.AclCreateContext(None, session.target, None),
        lib.AclCreateQueue(None, ctx, None),
        lib.AclCreateTensorPack(None, ctx),
        lib.AclCreateTensor(None, ctx, desc, False),
        lib.AclCreateTensor(out, ctx, None, False),
        lib.AclMapTensor(tensor, None),
        lib.AclGetTensorSize(tensor, None),
        lib.AclGetTensorDescriptor(tensor, None),
        lib.AclPackTensors(session.pack({}), None, byref(c_int32()), one),
        lib.AclPackTensors(session.pack({}), byref(tensor), None, one),
        lib.AclCast(None, ctx, desc, desc, c.CastDescriptor()),
        lib.AclCast(out, ctx, desc, None, c.CastDescriptor()),
        lib.AclConcatenate(out, ctx, None, one, desc, c.Axis()),
    ]:
        assert status == INVALID_ARGUMENT
    assert lib.AclTensorImport(tensor, None, 0) == c.RUNTIME_ERROR


def test_bad_options_are_refused(cpu):
    out = c_void_p()
    assert lib.AclCreateContext(byref(out), -1, None) == c.UNSUPPORTED_TARGET
    assert lib.AclCreateContext(byref(out), 0, byref(c.ContextOptions(-1))) == INVALID_ARGUMENT
    assert lib.AclCreateQueue(byref(out), cpu.ctx, byref(c.QueueOptions(-1))) == INVALID_ARGUMENT
    options = c.ContextOptions(allocator=ctypes.pointer(c.Allocator()))
    assert lib.AclCreateContext(byref(out), 0, byref(options)) == INVALID_ARGUMENT
    assert lib.AclTensorImport(cpu.tensor(), byref(out), 1) == INVALID_ARGUMENT
    arguments = byref(out), cpu.ctx, byref(FLOATS)
    assert lib.AclCast(*arguments, byref(BYTES), c.CastDescriptor(2)) == INVALID_ARGUMENT
    assert lib.AclConcatenate(*arguments, c_size_t(-1), byref(FLOATS), c.Axis()) == INVALID_ARGUMENT
    assert out.value is None


@pytest.mark.parametrize(
    "descriptor",
    [
        c.Descriptor(1, FLOATS.shape, -1),
        c.Descriptor(1, FLOATS.shape, 0),
        c.Descriptor(1, FLOATS.shape, 10),
        c.Descriptor(15, FLOATS.shape, 9),
        c.Descriptor(-1, FLOATS.shape, 9),
        c.Descriptor(1, None, 9),
        describe((3, -1)),
        describe((2**31 - 1,) * 3),
        describe((3,), offset=-4),
        describe((3,), strides=(-4,)),
        describe((3,), strides=(2**62,)),
    ],
)
def test_a_bad_descriptor_is_refused(cpu, descriptor):
    status = lib.AclCreateTensor(byref(c_void_p()), cpu.ctx, byref(descriptor), False)
    assert status == INVALID_ARGUMENT


def test_too_large_a_tensor_is_out_of_memory(session):
    huge = describe((2**30, 2**28))
    assert lib.AclCreateTensor(byref(c_void_p()), session.ctx, byref(huge), True) == c.OUT_OF_MEMORY


@pytest.mark.parametrize(
    ("shape", "strides", "offset", "size"),
    [
        ((2, 3), None, 0, 24),
        ((), None, 0, 4),
        ((), None, 4, 8),
        ((0, 1), None, 0, 0),
        ((3,), None, 8, 20),
        ((2, 3), (4, -16), 32, 40),
    ],
)
def test_a_tensor_tells_its_size_and_descriptor(session, shape, strides, offset, size):
    tensor = session.tensor(describe(shape, "float32", strides, offset))
    assert session.download(tensor, "u1").tolist() == [0] * size
    found = get(lib.AclGetTensorDescriptor, tensor, c.Descriptor)
    assert (tuple(found.shape[: found.ndims]), found.data_type, found.boffset) == (shape, 9, offset)
    assert (tuple(found.strides[: found.ndims]) if found.strides else None) == strides
    ctypes.CDLL(None).free(found.shape)


def test_imported_memory_is_used_in_place(session):
    tensor, result = session.tensor(BYTES, allocate=False), np.zeros(3, "u1")
    assert get(lib.AclMapTensor, tensor).value is None
    assert get(lib.AclGetTensorSize, tensor, c_uint64).value == 3
    ok(lib.AclUnmapTensor(tensor, None))
    ok(lib.AclTensorImport(tensor, c_void_p(result.ctypes.data), 0))
    ok(session.run(session.cast(FLOATS, BYTES), {SRC: session.upload(VALUES), DST: tensor}))
    assert get(lib.AclMapTensor, tensor).value == result.ctypes.data
    assert result.tolist() == [0, 2, 255]
    ok(lib.AclDestroyTensor(tensor))


@pytest.mark.parametrize("dtype", [name for name in c.TYPES if name != "bfloat16"])
def test_each_type_has_its_number(cpu, dtype):
    values = np.array([-100.5, 0, 3e9])
    dst = cpu.tensor(describe((3,), dtype))
    ok(
        cpu.run(
            cpu.cast(c.like(values), describe((3,), dtype)), {SRC: cpu.upload(values), DST: dst}
        )
    )
    np.testing.assert_array_equal(cpu.download(dst, dtype), c.acl.cast(values, dtype))


def test_bfloat16_needs_no_other_package_on_the_cpu():
    code = """
        import sys
        sys.modules["ml_dtypes"] = None
        from tests.native.c_api import *

        cpu, one, narrow = Session(CPU), np.ones(1, "f4"), describe((1,), "bfloat16")
        dst = cpu.tensor(narrow)
        ok(cpu.run(cpu.cast(like(one), narrow), {SRC: cpu.upload(one), DST: dst}))
        print(cpu.download(dst, "u2").tolist())
    """
    assert run_python(code) == [0x3F80]


def test_cast_honours_its_policies_strides_and_offset(session):
    src = describe((3,), "int16", (-4,), 10)
    tensors = {SRC: session.upload(np.array([0, 1, 0, 300, 0, -1], "i2"), src)}
    tensors[DST] = session.tensor(BYTES)
    for policy, expected in enumerate([[0, 255, 1], [255, 44, 1]]):
        ok(session.run(session.cast(src, BYTES, policy), tensors))
        assert session.download(tensors[DST], "u1").tolist() == expected


@pytest.mark.parametrize(
    ("kind", "expected"),
    [(0, [-3, 0, 9]), (1, [-3, 0, 9]), (4, [0, 0, 9]), (6, [-1, 0, 2]), (13, [-7, -1, 17])],
)
def test_activation_in_place(session, kind, expected):
    x, info = np.float32([-3, 0, 9]), c.ActivationDescriptor(kind, 2, -1)
    arguments = session.ctx, byref(c.like(x)), byref(c.like(x)), info
    tensor = session.upload(x)
    ok(session.run(create(lib.AclActivation, *arguments), {SRC: tensor, DST: tensor}))
    assert session.download(tensor, "f4").tolist() == expected
    info.type = 17
    assert lib.AclActivation(c.VALIDATE, *arguments) == c.INVALID_ARGUMENT


def test_gather_and_its_bad_indices(session):
    x, indices = np.arange(12, dtype="f4").reshape(4, 3), np.array([3, -4], "i4")
    descriptors = [byref(c.like(array)) for array in (x, indices, x[:2])]
    gather = create(lib.AclGather, session.ctx, *descriptors, c.Axis(1))
    tensors = {SRC: session.upload(x), c.SRC_1: session.upload(indices), DST: session.upload(x[:2])}
    ok(session.run(gather, tensors))
    ok(lib.AclQueueFinish(session.queue))
    np.testing.assert_array_equal(session.download(tensors[DST], "f4"), x[indices].ravel())

    tensors[c.SRC_1] = session.upload(np.array([0, 4], "i4"))
    with ThreadPoolExecutor(1) as pool:
        status = pool.submit(session.run, gather, tensors).result()
    assert status == (INVALID_ARGUMENT if session.target == c.CPU else c.SUCCESS)
    if session.target == c.OPENCL:
        assert lib.AclQueueFinish(session.queue) == INVALID_ARGUMENT
        assert "index 4 is out of range" in last_error()
        assert lib.AclMapTensor(tensors[DST], byref(c_void_p())) == INVALID_ARGUMENT
    ok(lib.AclQueueFinish(session.queue))


def test_concatenate_of_many(session):
    x = np.arange(600, dtype="f4").reshape(300, 2)
    count = 300 if session.target == c.CPU else 3
    srcs, dst = c.array_of(c.Descriptor, [c.like(x[:1])] * count), c.like(x[:count])
    join = create(lib.AclConcatenate, session.ctx, srcs, c_size_t(count), byref(dst), c.Axis(1))
    tensors = {c.SRC_VEC + i: session.upload(x[i : i + 1]) for i in range(count)}
    tensors[DST] = session.tensor(dst)
    ok(session.run(join, tensors))
    np.testing.assert_array_equal(session.download(tensors[DST], "f4"), x[:count].ravel())


def test_an_operator_can_be_validated_without_being_made(session):
    how, out, longer = c.CastDescriptor(), c_void_p(), describe((4,))
    ok(lib.AclCast(c.VALIDATE, session.ctx, byref(FLOATS), byref(BYTES), how))
    for op in (c.VALIDATE, byref(out)):
        status = lib.AclCast(op, session.ctx, byref(FLOATS), byref(longer), how)
        assert status == c.UNSUPPORTED_CONFIG
        assert "the output has shape (4,)" in last_error()
        status = lib.AclGather(op, session.ctx, *map(byref, (FLOATS, BYTES, FLOATS)), c.Axis(1))
        assert status == c.UNSUPPORTED_CONFIG
    assert out.value is None


def test_a_run_checks_its_pack(session):
    cast, src = session.cast(FLOATS, BYTES), session.tensor()
    for dst, status, message in [
        ({}, INVALID_ARGUMENT, "dst is missing from the pack"),
        ({DST: session.tensor()}, INVALID_ARGUMENT, "dst has type"),
        ({DST: session.tensor(describe((2,), "uint8"))}, INVALID_ARGUMENT, "dst has shape"),
        ({DST: session.tensor(BYTES, False)}, c.INVALID_STATE, "slot 30 has no memory"),
    ]:
        assert session.run(cast, {SRC: src, **dst}) == status
        assert message in last_error()


def test_a_failed_pack_call_packs_nothing_and_a_pack_keeps_what_it_has(session):
    src, dst = session.upload(VALUES), session.tensor(BYTES)
    pack, cast = session.pack({SRC: src, DST: dst}), session.cast(FLOATS, BYTES)
    assert c.pack_all(pack, {SRC: session.tensor(), 7: session.ctx}) == INVALID_ARGUMENT
    assert "tensors[1] is an AclContext" in last_error()
    get(lib.AclMapTensor, src)
    ok(lib.AclDestroyTensor(src))
    ok(lib.AclDestroyContext(session.ctx))
    ok(lib.AclRunOperator(cast, session.queue, pack))
    ok(lib.AclDestroyTensorPack(pack))
    assert session.download(dst, "u1").tolist() == [0, 2, 255]


@pytest.mark.parametrize("aligned", [False, True])
def test_a_contexts_allocator_supplies_its_tensors(aligned):
    memory, log = np.ones(12, "u1"), []

    def alloc(user, size, *alignment):
        log.append((user, size, *alignment))
        return memory.ctypes.data if size <= memory.size else None

    free = c.Free(lambda user, address: log.append((user, address)))
    allocator = c.Allocator(c.Alloc(alloc), free, user_data=7)
    if aligned:
        allocator.aligned_alloc, allocator.aligned_free = c.AlignedAlloc(alloc), free
    cpu = c.Session(c.CPU, byref(c.ContextOptions(allocator=ctypes.pointer(allocator))))
    tensor = cpu.tensor()
    assert (get(lib.AclMapTensor, tensor).value, memory.any()) == (memory.ctypes.data, False)
    pack = cpu.pack({SRC: tensor})
    ok(lib.AclDestroyTensor(tensor))
    assert log == [(7, 12, 64) if aligned else (7, 12)]
    ok(lib.AclPackTensor(pack, cpu.tensor(allocate=False), SRC))
    assert log[1:] == [(7, memory.ctypes.data)]
    larger = byref(describe((4,)))
    assert lib.AclCreateTensor(byref(c_void_p()), cpu.ctx, larger, True) == c.OUT_OF_MEMORY


def test_compute_units_limit_the_threads():
    code = """
        import os
        from tests.native.c_api import *

        acl.set_num_threads(2)
        large, started = describe((1 << 23,)), []
        for options in [
            (byref(ContextOptions(max_compute_units=1)), byref(QueueOptions(0, 2))),
            (None, byref(QueueOptions(0, 1))),
            (),
        ]:
            cpu, before = Session(CPU, *options), len(os.listdir("/proc/self/task"))
            ok(cpu.run(cpu.cast(large, large), {SRC: cpu.tensor(large), DST: cpu.tensor(large)}))
            started.append(len(os.listdir("/proc/self/task")) - before)
        print((started, acl.get_num_threads()))
    """
    started, budget = run_python(code)
    assert started == [0, 0, budget - 1]


def test_each_thread_has_its_own_last_error(cpu):
    lib.AclDestroyQueue(None)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(last_error).result() == ""
        pool.submit(lib.AclDestroyTensor, None).result()
    ok(lib.AclQueueFinish(cpu.queue))
    assert last_error() == "AclDestroyQueue: queue is null; it must be a live AclQueue"


def test_without_opencl_that_target_is_unsupported():
    code = """
        import sys
        sys.modules["pyopencl"] = None
        from tests.native.c_api import *

        status = lib.AclCreateContext(byref(c_void_p()), OPENCL, None)
        print((status, "pip install" in last_error()))
    """
    assert run_python(code) == (c.UNSUPPORTED_TARGET, True)


def test_cpu_objects_have_no_opencl_ones(cpu):
    for name, subject in [
        *[(name, cpu.ctx) for name in ("GetClContext", "SetClContext", "GetClDevice")],
        *[(name, cpu.queue) for name in ("GetClQueue", "SetClQueue")],
        ("GetClMem", cpu.tensor()),
    ]:
        assert getattr(lib, f"Acl{name}")(subject, byref(c_void_p())) == c.INVALID_TARGET


@pytest.mark.opencl
def test_devices_do_not_mix_and_mapped_tensors_do_not_run(cpu):
    device = c.Session(c.OPENCL)
    cast, tensors = device.cast(FLOATS, BYTES), {SRC: device.tensor(), DST: device.tensor(BYTES)}
    assert c.pack_all(cpu.pack({}), tensors) == INVALID_ARGUMENT
    assert lib.AclRunOperator(cast, cpu.queue, device.pack(tensors)) == INVALID_ARGUMENT
    on_cpu = cpu.pack({SRC: cpu.tensor(), DST: cpu.tensor(BYTES)})
    assert lib.AclRunOperator(cast, device.queue, on_cpu) == INVALID_ARGUMENT
    get(lib.AclMapTensor, tensors[SRC])
    assert device.run(cast, tensors) == c.INVALID_STATE


@pytest.mark.opencl
def test_the_callers_own_opencl_context_and_queue():
    import pyopencl

    from acl_cy.cl import CLScheduler

    device, shared = c.Session(c.OPENCL), CLScheduler.get()
    assert get(lib.AclGetClContext, device.ctx).value == shared.context.int_ptr
    assert get(lib.AclGetClDevice, device.ctx).value == shared.device.int_ptr
    assert get(lib.AclGetClQueue, device.queue).value == shared.queue.int_ptr
    queue = pyopencl.CommandQueue(pyopencl.Context([shared.device]))
    context_address, queue_address = c_void_p(queue.context.int_ptr), c_void_p(queue.int_ptr)
    assert lib.AclSetClQueue(device.queue, queue_address) == c.RUNTIME_ERROR
    assert lib.AclSetClContext(device.ctx, context_address) == c.UNSUPPORTED_CONFIG
    ok(lib.AclDestroyQueue(device.queue))
    assert lib.AclSetClContext(device.ctx, None) == INVALID_ARGUMENT
    ok(lib.AclSetClContext(device.ctx, context_address))
    device.queue = create(lib.AclCreateQueue, device.ctx, byref(c.QueueOptions(1)))
    ok(lib.AclSetClQueue(device.queue, queue_address))
    assert get(lib.AclGetClQueue, device.queue).value == queue.int_ptr

    tensors, result = {SRC: device.tensor(), DST: device.tensor(BYTES)}, np.empty(3, "u1")
    src, dst = (
        pyopencl.Buffer.from_int_ptr(get(lib.AclGetClMem, each).value) for each in tensors.values()
    )
    pyopencl.enqueue_copy(queue, src, VALUES)
    ok(device.run(device.cast(FLOATS, BYTES), tensors))
    pyopencl.enqueue_copy(queue, result, dst)
    assert result.tolist() == [0, 2, 255]
    assert get(lib.AclGetClMem, device.tensor(allocate=False)).value is None
