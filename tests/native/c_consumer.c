/* An extension that links to the C API. Compiling it also pins the public structs' layouts. */
#include <Python.h>
#include <acl_cy/api.h>
#include <pthread.h>

#include "manual.c"

#define SIZE(type, bytes) _Static_assert(sizeof(type) == bytes, #type)
#define AT(type, field, bytes) _Static_assert(offsetof(type, field) == bytes, #type "." #field)

SIZE(AclStatus, 4); SIZE(AclVersion, 24); SIZE(AclAllocator, 40); SIZE(AclQueueOptions, 8);
SIZE(AclContextOptions, 48); AT(AclContextOptions, kernel_config_file, 24);
AT(AclContextOptions, max_compute_units, 32); AT(AclContextOptions, allocator, 40);
SIZE(AclTensorDescriptor, 40); AT(AclTensorDescriptor, shape, 8);
AT(AclTensorDescriptor, data_type, 16); AT(AclTensorDescriptor, strides, 24);
SIZE(AclActivationDescriptor, 16);
SIZE(AclCastDescriptor, 8); SIZE(AclGatherDescriptor, 4); SIZE(AclConcatenateDescriptor, 4);

SIZE(acl_cy_TensorShape, 72); AT(acl_cy_TensorShape, rank, 64);
SIZE(acl_cy_Coordinates, 64); SIZE(acl_cy_Window, 192);
AT(acl_cy_Dimension, end, 8); AT(acl_cy_Dimension, step, 16);
AT(acl_cy_QuantizationInfo, offsets, 8); AT(acl_cy_QuantizationInfo, offset_count, 20);
SIZE(acl_cy_TensorInfo, 184); AT(acl_cy_TensorInfo, strides, 72);
AT(acl_cy_TensorInfo, offset, 136); AT(acl_cy_TensorInfo, element_size, 144);
AT(acl_cy_TensorInfo, data_type, 152); AT(acl_cy_TensorInfo, quantization, 160);
SIZE(acl_cy_TensorView, 200); AT(acl_cy_TensorView, buffer, 184);
SIZE(acl_cy_PackEntry, 16); AT(acl_cy_PackEntry, slot, 8); AT(acl_cy_TensorPack, count, 8);
SIZE(acl_cy_Status, 384); AT(acl_cy_Status, message, 8);
_Static_assert(ACL_CY_F32 == 17 && ACL_CY_OPAQUE == 21 && ACL_CY_UNSUPPORTED == 6, "numbers");

enum { MOST_THREADS = 8, ROUNDS = 10 };

typedef struct {
    AclTarget target;
    float *values;
    uint8_t *bytes;
    int32_t count;
    AclStatus status;
} Job;

static void *work(void *argument) {
    Job *job = argument;
    for (int i = 0; i < ROUNDS && !job->status; i++)
        job->status = to_bytes(job->target, job->values, job->bytes, job->count);
    return NULL;
}

/* convert(target, values, bytes, threads): on threads that Python has never seen, each taking an
 * equal share; or with 0, on this one, holding the GIL. Returns the worst status. */
static PyObject *convert(PyObject *self, PyObject *arguments) {
    int target, threads, worst = 0;
    Py_buffer values, bytes;
    if (!PyArg_ParseTuple(arguments, "iy*w*i", &target, &values, &bytes, &threads)) return NULL;
    if (threads == 0) worst = to_bytes(target, values.buf, bytes.buf, bytes.len);

    Job jobs[MOST_THREADS];
    pthread_t ids[MOST_THREADS];
    Py_BEGIN_ALLOW_THREADS
    for (int i = 0; i < threads; i++) {
        int32_t share = bytes.len / threads;
        jobs[i] = (Job){target, (float *)values.buf + i * share, (uint8_t *)bytes.buf + i * share,
                        share, AclSuccess};
        pthread_create(&ids[i], NULL, work, &jobs[i]);
    }
    for (int i = 0; i < threads; i++) {
        pthread_join(ids[i], NULL);
        worst = jobs[i].status ? jobs[i].status : worst;
    }
    Py_END_ALLOW_THREADS
    PyBuffer_Release(&values);
    PyBuffer_Release(&bytes);
    return PyLong_FromLong(worst);
}

static PyObject *clean_up_after_error(PyObject *self, PyObject *unused) {
    AclContext ctx;
    AclCreateContext(&ctx, AclCpu, NULL);
    PyErr_SetString(PyExc_KeyError, "the caller's own");
    if (AclDestroyContext(ctx) != AclSuccess || AclDestroyContext(ctx) != AclInvalidArgument)
        PyErr_SetString(PyExc_AssertionError, AclGetLastError());
    return NULL;
}

static void destroy_late(void) { printf("%d\n", AclDestroyTensor(NULL)); }

static PyObject *call_after_python(PyObject *self, PyObject *unused) {
    return PyLong_FromLong(atexit(destroy_late));
}

static PyMethodDef methods[] = {
    {"convert", convert, METH_VARARGS},
    {"clean_up_after_error", clean_up_after_error, METH_NOARGS},
    {"call_after_python", call_after_python, METH_NOARGS},
    {NULL},
};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "c_consumer", NULL, -1, methods};

PyMODINIT_FUNC PyInit_c_consumer(void) { return PyModule_Create(&module); }
