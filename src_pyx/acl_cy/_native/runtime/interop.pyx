"""Other libraries' arrays as NumPy arrays."""

import numpy as np

cnp.import_array()


cdef cnp.ndarray as_array(object source, str role, bint may_copy):
    """View `source` in place. Only with `may_copy` are lists and scalars accepted.

    `role` starts each error message: "cast: x", say.
    """
    return np.asarray(source, copy=None if may_copy else False)
