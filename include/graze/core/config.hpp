#pragma once

#include <cstdio>
#include <cstdlib>
#include <graze/core/namespace.hpp>

// The one place that holds the version; CMake and the package recipes read it from here.
#define GRAZE_VERSION_MAJOR 0
#define GRAZE_VERSION_MINOR 1
#define GRAZE_VERSION_PATCH 0

#if defined(_MSC_VER) && !defined(__clang__)
#ifdef GRAZE_NO_FORCED_INLINE
#define GRAZE_INLINE inline
#else
#define GRAZE_INLINE __forceinline
#endif
#define GRAZE_NOINLINE __declspec(noinline)
#define GRAZE_UNROLL
#define GRAZE_FUNCTION_SIGNATURE __FUNCSIG__
// Under /W4: that a struct was padded for its alignment, and that a forced function was not inlined.
#define GRAZE_PUSH_WARNINGS __pragma(warning(push)) __pragma(warning(disable : 4324 4714))
#define GRAZE_POP_WARNINGS __pragma(warning(pop))
#else
// Forcing is for speed alone. `GRAZE_NO_FORCED_INLINE` trades that for less code and shorter builds.
#if defined(__OPTIMIZE__) && !defined(GRAZE_NO_FORCED_INLINE)
#define GRAZE_INLINE inline __attribute__((always_inline))
#else
#define GRAZE_INLINE inline
#endif
#define GRAZE_NOINLINE __attribute__((noinline))
#define GRAZE_UNROLL _Pragma("GCC unroll 8")
#define GRAZE_FUNCTION_SIGNATURE __PRETTY_FUNCTION__
#define GRAZE_PUSH_WARNINGS
#define GRAZE_POP_WARNINGS
#endif

// Microsoft's ABI ignores the attribute, and clang-cl warns of that.
#ifdef _MSC_VER
#define GRAZE_NO_UNIQUE_ADDRESS
#else
#define GRAZE_NO_UNIQUE_ADDRESS [[no_unique_address]]
#endif

// Each shared library gets a variable of its own, as it always does on Windows.
#if defined(__GNUC__) && !defined(_WIN32)
#define GRAZE_HIDDEN __attribute__((visibility("hidden")))
#else
#define GRAZE_HIDDEN
#endif

// `GRAZE_INLINE` for lambdas: a call would pass their lanes through memory.
// `GRAZE_KERNEL` is for a function that stays out of line and makes no calls that it can avoid: in a large
// translation unit, GCC stops inlining even the operators of GLM.
#if defined(__OPTIMIZE__) && !defined(GRAZE_NO_FORCED_INLINE)
#define GRAZE_INLINE_LAMBDA __attribute__((always_inline))
#define GRAZE_KERNEL GRAZE_NOINLINE __attribute__((flatten))
#else
#define GRAZE_INLINE_LAMBDA
#define GRAZE_KERNEL GRAZE_NOINLINE
#endif

// Gives a function, or all members of a class, another symbol in the engine of a compiled build than in a user's file.
// detail/core/entry_points.hpp says why.
#if defined(GRAZE_IMPLEMENTATION) && defined(__GNUC__)
#define GRAZE_OWN_COPY __attribute__((abi_tag("engine")))
#else
#define GRAZE_OWN_COPY
#endif

/// Checks a precondition. Define it before including graze to route failures to your own handler.
#ifndef GRAZE_ASSERT
#ifdef NDEBUG
#define GRAZE_ASSERT(condition, message) static_cast<void>(sizeof(!(condition)))
#else
#define GRAZE_ASSERT(condition, message) ((condition) ? static_cast<void>(0) : ::graze::detail::fail(message))
#endif
#endif

namespace GRAZE_NAMESPACE::detail {

[[noreturn]] GRAZE_OWN_COPY inline void fail(const char* message) {
    static_cast<void>(std::fprintf(stderr, "graze: %s\n", message));
    std::abort();
}

}  // namespace GRAZE_NAMESPACE::detail
