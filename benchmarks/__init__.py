"""acl_cy against its fastest peers. Run ``python -m benchmarks --help``.

The cases are in `families`; start reading there.
"""
