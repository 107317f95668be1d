"""Where other extensions find what they are built with."""

import os

# Importing the library loads it, so an extension that links to it needs no search path.
from acl_cy._native.c_api import library


def get_include() -> str:
    """The folder of the C headers: ``acl.h``, and those that ``cimport acl_cy.api`` needs.

    Examples
    --------
    >>> import os
    >>> import acl_cy as acl
    >>> "acl.h" in os.listdir(acl.get_include())
    True
    """
    return os.path.join(os.path.dirname(__file__), "include")


def get_library() -> str:
    """The path of the shared object that exports the C API.

    Examples
    --------
    >>> import ctypes
    >>> import acl_cy as acl
    >>> ctypes.CDLL(acl.get_library()).AclDestroyTensor(None)  # AclInvalidArgument
    6
    """
    return library.__file__
