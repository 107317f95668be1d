"""The objects behind the handles of the C API."""
