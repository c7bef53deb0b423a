#pragma once

// `GRAZE_ISA` names the inline namespace for code that must not be shared between files that are built differently. The
// engine of a compiled build has its own; see detail/core/entry_points.hpp.
#ifdef GRAZE_IMPLEMENTATION
#define GRAZE_NAMESPACE_FOR(isa) engine_##isa
#else
#define GRAZE_NAMESPACE_FOR(isa) isa
#endif

// The compiler's flags choose the instruction set; `GRAZE_NO_SIMD` asks for plain loops.
#if defined(GRAZE_NO_SIMD)
#define GRAZE_ISA GRAZE_NAMESPACE_FOR(plain)
#elif defined(__AVX2__) && !defined(_M_ARM64EC)
#define GRAZE_ISA GRAZE_NAMESPACE_FOR(avx2)
#define GRAZE_HAS_AVX2
#define GRAZE_HAS_SSE2
#elif defined(__wasm_simd128__)
#define GRAZE_ISA GRAZE_NAMESPACE_FOR(wasm)
#define GRAZE_HAS_WASM_SIMD
#elif (defined(__aarch64__) && defined(__ARM_NEON)) || defined(_M_ARM64) || defined(_M_ARM64EC)
// ARM64EC also defines the macros of x64, but refuses its intrinsics.
#define GRAZE_ISA GRAZE_NAMESPACE_FOR(neon)
#define GRAZE_HAS_NEON
#elif defined(__SSE2__) || defined(_M_X64)
#define GRAZE_ISA GRAZE_NAMESPACE_FOR(sse2)
#define GRAZE_HAS_SSE2
#else
#define GRAZE_ISA GRAZE_NAMESPACE_FOR(plain)
#endif

#include <graze/core/config.hpp>

// NOLINTNEXTLINE(modernize-concat-nested-namespaces): formatters mistake the macro for a name
namespace GRAZE_NAMESPACE {
inline namespace GRAZE_ISA {

/// The vector instructions that this translation unit uses.
[[nodiscard]] constexpr const char* instruction_set() {
#if defined(GRAZE_HAS_AVX2)
    return "AVX2";
#elif defined(GRAZE_HAS_SSE2)
    return "SSE2";
#elif defined(GRAZE_HAS_NEON)
    return "NEON";
#elif defined(GRAZE_HAS_WASM_SIMD)
    return "WebAssembly SIMD";
#else
    return "plain";
#endif
}

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE
