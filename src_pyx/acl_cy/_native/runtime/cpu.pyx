"""What this processor can run. Built with no instruction-set flags, so it loads anywhere."""

cdef extern from *:
    """
    #if defined(__x86_64__)
    #define IS_X86 1
    #define cpu_supports(feature) __builtin_cpu_supports(feature)
    #else
    #define IS_X86 0
    #define cpu_supports(feature) 0
    #endif
    #if defined(__aarch64__)
    #define IS_ARM 1
    #else
    #define IS_ARM 0
    #endif
    /* The builtin takes only literals, and also asks whether the system saves the registers. */
    #define HAS_SSE4 cpu_supports("sse4.2")
    #define HAS_AVX2 (cpu_supports("avx2") && cpu_supports("fma") && cpu_supports("bmi2"))
    #define HAS_AVX512 (cpu_supports("avx512bw") && cpu_supports("avx512dq") && \
                        cpu_supports("avx512vl"))
    """
    int IS_X86, IS_ARM, HAS_SSE4, HAS_AVX2, HAS_AVX512


def instruction_sets():
    """The sets that this processor has, from the narrowest."""
    if IS_ARM:
        return ["baseline", "neon"]
    if IS_X86 and not HAS_SSE4:
        raise ImportError("acl_cy needs SSE4.2 on x86, and this processor lacks it")
    return ["baseline", "avx2", "avx512"][:1 + bool(HAS_AVX2) + bool(HAS_AVX2 and HAS_AVX512)]
