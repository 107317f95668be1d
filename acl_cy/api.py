"""What ``cimport acl_cy.api`` loads at run time: the functions that api.pxd declares."""

from acl_cy._native.api import operators, scheduler, views, windows

__pyx_capi__ = {
    name: capsule
    for module in (views, windows, scheduler, operators)
    for name, capsule in vars(module)["__pyx_capi__"].items()
}
