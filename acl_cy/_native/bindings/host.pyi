from acl_cy._native.runtime.backend import Backend

class HostBackend(Backend): ...

HOST: HostBackend
