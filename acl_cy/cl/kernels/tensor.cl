/* For users' kernels: a tensor as ICLKernel.enqueue passes it. */

#define TENSOR(name) global uchar *name##_buffer, long name##_offset, long4 name##_strides

/* The element that this work-item stands on, and the one (dx, dy, dz) of the window's steps
 * away. */
#define ELEMENT(type, name) NEIGHBOUR(type, name, 0, 0, 0)
#define NEIGHBOUR(type, name, dx, dy, dz)                                    \
    (*(global type *)(name##_buffer + name##_offset +                        \
                      ((long)get_global_id(0) + (dx)) * name##_strides.x +   \
                      ((long)get_global_id(1) + (dy)) * name##_strides.y +   \
                      ((long)get_global_id(2) + (dz)) * name##_strides.z))
