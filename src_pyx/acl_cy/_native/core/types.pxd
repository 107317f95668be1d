include "acl_cy/types.pxi"
