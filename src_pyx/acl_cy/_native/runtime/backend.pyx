"""What the bindings need of a backend and of its tensors."""


cdef class Backend:
    """Runs Plans on tensors of its own kind."""

    cdef ITensor empty(self, const TensorInfo* info, object dtype, ITensor like):
        """A tensor for a one-call function's result, with the dense strides that `info` gives.

        `like` is the call's first operand: the owner of any quantization lists in `info`.
        """
        raise NotImplementedError

    cdef StatusCode check(self, const Plan* plan, Status* status) except? OK:
        """Report what this backend cannot run."""
        return OK

    cdef int prepare(self, const Plan* plan) except -1:
        """Do ahead, at `configure`, what would slow the first run."""
        return 0

    cdef int execute(self, Plan* plan, const TensorPack* pack, bint fresh_output) except -1:
        """Run a plan, which this may rearrange.

        A fresh output overlaps no input, and nobody sees it if the call raises.
        """
        raise NotImplementedError


cdef class ITensor:
    """The base of `Tensor` and `CLTensor`."""

    cdef object describe(self, TensorInfo* info):
        """Fill `info`, allocated or not, and return the dtype: None while the type is UNKNOWN."""
        raise NotImplementedError

    cdef object bind(self, TensorInfo* info, PackEntry* entry):
        """Fill `info` and the entry's buffer and constness, or raise if an operator cannot run.

        The result keeps the buffer and the quantization lists alive, even if another thread frees
        the tensor.
        """
        raise NotImplementedError
