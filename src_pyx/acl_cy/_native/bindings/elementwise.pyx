"""The elementwise functions for Python."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject

from acl_cy._native.bindings.call cimport *
from acl_cy._native.bindings.scalars cimport read_scalar
from acl_cy._native.bindings.small_primitive cimport small_primitive
from acl_cy._native.bindings.tracer cimport Tracer, trace_function
from acl_cy._native.core.dtypes cimport dtype_of
from acl_cy._native.operators.elementwise cimport *
from acl_cy._native.operators.formulas cimport MAX_ARITY, function_named
from acl_cy._native.operators.promotion cimport promote, set_array_term
from acl_cy._native.operators.quantization cimport real_type

cdef extern from "Python.h":
    """
    /* Cython's own __call__ makes a tuple and a dict, which is a tenth of a small call. */
    static void call_through(PyObject* instance, void* field) {
        Py_TYPE(instance)->tp_vectorcall_offset = (char*)field - (char*)instance;
        Py_TYPE(instance)->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    }
    """
    void call_through(object instance, void* field)
    Py_ssize_t PyVectorcall_NARGS(size_t flagged_count)
    object PyVectorcall_Call(object callable, tuple arguments, dict keywords)
    object PyObject_Vectorcall(object callable, PyObject** arguments, size_t flagged_count,
                               PyObject* keywords)

cnp.import_array()

cdef dict OTHER_WORDS = {"wrap": "saturate", "none": "tanh"}


@cython.final
cdef class ElementwiseFunction:
    """A row of the table of formulas, under the name, signature and docstring of a declaration.

    The declaration's positional parameters are the operands. Its keywords are `out`, and perhaps
    before that an option, which chooses the row's variant.
    """

    cdef void* vectorcall
    cdef dict __dict__
    cdef const Function* function
    cdef const Function* variant
    cdef tuple names, defaults
    cdef str option, usual_word, other_word

    def __cinit__(self, declaration):
        self.function = function_named(declaration.__name__)
        self.names = declaration.__code__.co_varnames[:self.function.arity]
        self.defaults = declaration.__defaults__ or ()
        for option, word in declaration.__kwdefaults__.items():
            if option != "out":
                self.option, self.usual_word, self.other_word = option, word, OTHER_WORDS[word]
                self.variant = function_named((declaration.__name__, self.other_word))
        for name in ("__module__", "__name__", "__qualname__", "__doc__"):
            setattr(self, name, getattr(declaration, name))
        self.__wrapped__ = declaration
        self.vectorcall = <void*>read_arguments
        call_through(self, &self.vectorcall)

    def __call__(self, *arguments, **keywords):
        return PyVectorcall_Call(self, arguments, keywords)

    def __get__(self, instance, owner):
        return self  # With this, `help` and `inspect` take it for a function.

    def __repr__(self):
        return f"<function acl_cy.{self.__name__}>"

    def __reduce__(self):
        return self.__name__

    cdef const Function* chosen_by(self, object word) except NULL:
        if word is self.other_word or isinstance(word, str) and word == self.other_word:
            return self.variant
        if isinstance(word, str) and word == self.usual_word:
            return self.function
        raise ValueError(f"{self.__name__}: {self.option} is {word!r}; it must be "
                         f"{self.usual_word!r} or {self.other_word!r}")


cdef object read_arguments(ElementwiseFunction self, PyObject** arguments, size_t flagged_count,
                           PyObject* keywords):
    cdef const Function* function = self.function
    cdef Py_ssize_t count = PyVectorcall_NARGS(flagged_count), arity = function.arity, i
    cdef PyObject* operands[MAX_ARITY]
    cdef bint fits = count <= arity
    cdef object out = None
    for i in range(arity):
        operands[i] = arguments[i] if i < count else NULL
    for i in range(len(<tuple>keywords) if keywords else 0):
        name, value = (<tuple>keywords)[i], <object>arguments[count + i]
        if name == "out":
            out = value
        elif name == self.option:
            function = self.chosen_by(value)
        elif name in self.names[count:]:
            operands[<int>self.names.index(name)] = <PyObject*>value
        else:
            fits = False
    for i in range(count, arity):
        if operands[i] == NULL and arity - i <= len(self.defaults):
            operands[i] = <PyObject*>self.defaults[i - arity]
        fits = fits and operands[i] != NULL
    if not fits:  # Python words the TypeError.
        return PyObject_Vectorcall(self.__wrapped__, arguments, flagged_count, keywords)
    for i in range(arity):
        if type(<object>operands[i]) is Tracer:
            return trace_function(function, tuple([<object>operands[i] for i in range(arity)]), out)
    if out is None and (result := small_primitive(function, operands)) is not None:
        return result
    return call_function(function, operands, self.names, out)


cdef object call_function(const Function* function, PyObject** operands, tuple names, object out):
    cdef Term terms[MAX_ARITY]
    cdef Builder builder
    cdef Types types
    cdef Call call
    cdef cnp.dtype dtype
    cdef object first = None
    cdef list converted = None
    cdef int count = 0, i
    begin(&call, function.name, function.arity)
    try:
        for i in range(function.arity):
            given = <object>operands[i]
            if not PyArray_CheckExact(given) and read_scalar(&terms[i], given, function, i):
                continue
            operand = add_input(&call, given, ACL_SRC + count, <str>names[i])
            if require_numbers(function.name, "an operand", &call.infos[count], &call.status):
                raise_status(&call.status)
            set_array_term(&terms[i], real_type(call.infos[count].data_type))
            if count == 0:
                first = operand
            elif operand is not given:
                converted = [operand, converted]
            count += 1
        if promote(function, terms, BOOL, &types, &call.status):
            raise_status(&call.status)
        dtype = dtype_of(types.result)
        _output = add_output(&call, out, dtype, UNKNOWN)
        if start_elementwise(&builder, call.infos, count, ACL_DST, &call.infos[count], &call.plan,
                             &call.status) == OK:
            finish_compute(&builder, evaluate_inputs(&builder, function, terms, types, call.infos),
                           &call.status)
        if out is None and call.status.code == OK:
            follow_operands(&call.infos[count], builder.step)
        return run(&call, out, dtype, first)
    finally:
        end(&call)
