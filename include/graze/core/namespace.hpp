#pragma once

// `GRAZE_NAMESPACE` is `graze`, or an inline namespace of it for a file whose code or layout differs from the usual.
//
// A linker keeps one copy of each inline function, so a file that is built for SSE2 could get the code of one that is
// built for AVX2. So header-only, the namespace is named after the flags. A compiled engine must have the types of the
// files that call it, and keeps its code apart in other ways. There only aligned GLM vectors count, since they change
// the layout of nearly every type: a file that disagrees with the engine then fails to link, and corrupts no memory.

#if defined(GRAZE_COMPILED) || defined(GRAZE_IGNORE_FLAGS)
#elif defined(__AVX512F__)
#define GRAZE_VECTOR_FLAGS avx512
#elif defined(__AVX2__)
#define GRAZE_VECTOR_FLAGS avx2
#elif defined(__AVX__)
#define GRAZE_VECTOR_FLAGS avx
#elif defined(__SSE4_2__)
#define GRAZE_VECTOR_FLAGS sse42
#elif defined(__SSE4_1__)
#define GRAZE_VECTOR_FLAGS sse41
#elif defined(__SSSE3__)
#define GRAZE_VECTOR_FLAGS ssse3
#elif defined(__SSE3__)
#define GRAZE_VECTOR_FLAGS sse3
#endif

#ifdef __FMA__
#define GRAZE_FMA_FLAG _fma
#else
#define GRAZE_FMA_FLAG
#endif

#if defined(__BMI__) || defined(__BMI2__) || defined(__LZCNT__)
#define GRAZE_BMI_FLAG _bmi
#else
#define GRAZE_BMI_FLAG
#endif

#define GRAZE_JOIN_FLAGS(vector, fma, bmi) for_##vector##fma##bmi
#define GRAZE_NAME_FLAGS(vector, fma, bmi) GRAZE_JOIN_FLAGS(vector, fma, bmi)

#if defined(GRAZE_AVX2_TWIN)
#define GRAZE_NAMESPACE graze::inline avx2_twin_engine
#elif defined(GRAZE_VECTOR_FLAGS)
#define GRAZE_NAMESPACE graze::inline GRAZE_NAME_FLAGS(GRAZE_VECTOR_FLAGS, GRAZE_FMA_FLAG, GRAZE_BMI_FLAG)
#elif defined(GRAZE_COMPILED) && defined(GLM_FORCE_DEFAULT_ALIGNED_GENTYPES)
#define GRAZE_NAMESPACE graze::inline aligned_glm
#else
#define GRAZE_NAMESPACE graze
#endif
