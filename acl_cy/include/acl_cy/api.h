/* What the Cython API adds to the core types. */
#ifndef ACL_CY_API_H
#define ACL_CY_API_H

#include "types.h"

enum { ACL_CY_THIS_THREAD = 1, ACL_CY_ALL_THREADS = -1 };

/* A tensor in borrowed memory. Its first element is `info.offset` bytes into `buffer`. */
typedef struct {
    acl_cy_TensorInfo info;
    void *buffer;
    int is_const;
} acl_cy_TensorView;

typedef void (*acl_cy_Task)(void *context, int64_t index, int thread);

typedef acl_cy_StatusCode (*acl_cy_KernelFunction)(const acl_cy_Window *window,
                                                   const acl_cy_TensorPack *tensors,
                                                   const acl_cy_TensorInfo *infos,
                                                   const void *parameters, int thread,
                                                   acl_cy_Status *status);

#endif
