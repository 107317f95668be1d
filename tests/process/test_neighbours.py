"""Other libraries that bring OpenMP and arrays of their own."""

import pytest

from tests.support.processes import run_python

either_order = pytest.mark.parametrize("order", [1, -1], ids=["acl_cy first", "acl_cy second"])


def imports(neighbour, order):
    return ", ".join(["acl_cy as acl", neighbour][::order])


@pytest.mark.torch
@either_order
def test_pytorch(order):
    code = f"""
        import {imports("torch", order)}
        from tests.process.workload import Batch

        batch, threads = Batch(), torch.get_num_threads()
        images, picks, alpha = map(torch.from_numpy, (batch.images, batch.picks, batch.alpha))
        acl.set_num_threads(3)
        for _ in range(3):
            batch.check()
            ours = acl.cast(acl.concatenate([acl.gather(images, picks), alpha], -1), "float32")
            theirs = torch.cat([images[picks], alpha], -1).float()
            assert torch.equal(torch.from_numpy(ours), theirs)

        planar = images.permute(0, 3, 1, 2)
        for dtype in ("float16", "bfloat16"):
            out = torch.empty(planar.shape, dtype=getattr(torch, dtype))
            assert acl.cast(planar, dtype, out=out) is out
            assert torch.equal(out.byte(), planar)
            assert torch.equal(torch.from_numpy(acl.cast(out, "uint8")), planar)
        print(torch.get_num_threads() == threads)
    """
    assert run_python(code)


@pytest.mark.torch
def test_workers_flush_subnormals_when_the_caller_does():
    code = """
        import numpy as np, torch, acl_cy as acl

        def distinct_results():
            bits = acl.cast(tiny, "float32").view(np.uint32)
            return sorted({int(bits.min()), int(bits.max())})

        tiny = np.full(1 << 22, 2.0**-149)
        acl.set_num_threads(2)
        before = distinct_results()
        torch.set_flush_denormal(True)
        during = distinct_results()
        torch.set_flush_denormal(False)
        print([before, during, distinct_results()])
    """
    assert run_python(code) == [[1], [0], [1]]


@either_order
def test_scikit_learn(order):
    code = f"""
        import {imports("sklearn.cluster", order)}
        import numpy as np
        from tests.process.workload import Batch

        batch = Batch()
        points = acl.cast(np.repeat([[0, 0], [9, 9]], 5000, axis=0), "float32")
        for _ in range(2):
            batch.check()
            model = sklearn.cluster.KMeans(2, random_state=0).fit(points)
        print(sorted(model.cluster_centers_.tolist()))
    """
    assert run_python(code) == [[0, 0], [9, 9]]
