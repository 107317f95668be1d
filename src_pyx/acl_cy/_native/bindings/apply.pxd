from acl_cy._native.operators.lowering cimport Lowering


cdef object apply_lowering(Lowering lowering, object out, tuple inputs)
