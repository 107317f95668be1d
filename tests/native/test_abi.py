"""What built extensions rely on. Lines may be added to abi.txt, but never changed or removed."""

import ctypes
import re
from pathlib import Path

import acl_cy as acl
import acl_cy.api

PINNED = set(Path(__file__).with_name("abi.txt").read_text().splitlines())


def cython_signatures():
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
        ("PyCapsule_GetName", ctypes.pythonapi)
    )
    exports = acl_cy.api.__pyx_capi__
    return {name: name_of(capsule).decode() for name, capsule in exports.items()}


def c_prototypes():
    header = Path(acl.get_include(), "acl.h").read_text()
    found = re.finditer(r"(?m)^(?:AclStatus |const \w+ \*)(Acl\w+)\([^;]*", header)
    return {match[1]: " ".join(match[0].split()) for match in found}


def abi():
    lines = [f"{name}: {signature}" for name, signature in cython_signatures().items()]
    return [*sorted(lines), *c_prototypes().values()]


def test_the_signatures_are_those_pinned():
    assert set(abi()) == PINNED


def test_api_pxd_declares_what_is_exported():
    text = Path(acl.__file__).with_name("api.pxd").read_text()
    assert set(re.findall(r"(?m)^cdef \w+ (\w+)", text)) == set(cython_signatures())


def test_the_library_exports_what_acl_h_declares():
    library = ctypes.CDLL(acl.get_library())
    assert [name for name in c_prototypes() if not hasattr(library, name)] == []
