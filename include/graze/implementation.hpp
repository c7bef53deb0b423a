#pragma once

// The engine, for a compiled build. Define GRAZE_COMPILED in every file of the program, and include this in one source
// file, before any other header of graze. Compile that file with optimisation, even for a Debug game.
//
// It builds every dimension and scalar. To build only some, first define any of GRAZE_BUILD_2F, GRAZE_BUILD_2D,
// GRAZE_BUILD_2X, GRAZE_BUILD_3F, GRAZE_BUILD_3D and GRAZE_BUILD_3X. Several files may each build other ones.
//
// A file with GRAZE_WITH_AVX2_TWIN hands its work to a twin on processors that have AVX2. That is another file, for the
// same spaces, with GRAZE_AVX2_TWIN and the compiler's flags for AVX2.

#ifdef GRAZE_VERSION_MAJOR
#error \
    "graze: include <graze/implementation.hpp> before any other header of graze, and keep it out of precompiled headers"
#endif

#ifndef GRAZE_COMPILED
#define GRAZE_COMPILED
#endif
#define GRAZE_IMPLEMENTATION

// The engine must emit no copy of a small function that a user's file also has; see detail/core/entry_points.hpp.
#undef GRAZE_NO_FORCED_INLINE
#if defined(__OPTIMIZE__) && !defined(GLM_FORCE_INLINE)
#define GLM_FORCE_INLINE
#endif

#if !defined(GRAZE_BUILD_2F) && !defined(GRAZE_BUILD_2D) && !defined(GRAZE_BUILD_2X) && !defined(GRAZE_BUILD_3F) && \
    !defined(GRAZE_BUILD_3D) && !defined(GRAZE_BUILD_3X)
#define GRAZE_BUILD_2F
#define GRAZE_BUILD_2D
#define GRAZE_BUILD_2X
#define GRAZE_BUILD_3F
#define GRAZE_BUILD_3D
#define GRAZE_BUILD_3X
#endif

// Clang's UBSan would object to the twin's types, which differ in name; see detail/core/avx2_twin.hpp.
#ifdef __has_feature
#if __has_feature(undefined_behavior_sanitizer) && defined(__clang__)
#undef GRAZE_WITH_AVX2_TWIN
#endif
#endif
// An unoptimised twin would hold its own copy of every small function of the standard library.
#if defined(GRAZE_WITH_AVX2_TWIN) && !defined(__AVX2__) && !defined(GRAZE_NO_SIMD) && \
    (defined(__OPTIMIZE__) || defined(_MSC_VER))
#define GRAZE_CALLS_AVX2_TWIN
#endif

#define GRAZE_DEFINE(...) template decltype(__VA_ARGS__) __VA_ARGS__;
#if defined(GRAZE_AVX2_TWIN)
#ifndef __AVX2__
#error "graze: compile the file that has GRAZE_AVX2_TWIN with -mavx2 -mbmi -mbmi2, or with /arch:AVX2"
#endif
#define GRAZE_INSTANTIATE(name, ...) extern "C" constinit decltype(&__VA_ARGS__) const graze_avx2_##name = &__VA_ARGS__;
#elif defined(GRAZE_CALLS_AVX2_TWIN)
#define GRAZE_INSTANTIATE(name, ...)                                                               \
    extern "C" decltype(&__VA_ARGS__) const graze_avx2_##name;                                     \
    GRAZE_INLINE auto twin_address(EntryTag<&__VA_ARGS__> /*entry*/) { return graze_avx2_##name; } \
    GRAZE_DEFINE(__VA_ARGS__)
#else
#define GRAZE_INSTANTIATE(name, ...) GRAZE_DEFINE(__VA_ARGS__)
#endif
#ifdef GRAZE_BUILD_2F
#define GRAZE_INSTANTIATE_2F GRAZE_INSTANTIATE
#else
#define GRAZE_INSTANTIATE_2F(...)
#endif
#ifdef GRAZE_BUILD_2D
#define GRAZE_INSTANTIATE_2D GRAZE_INSTANTIATE
#else
#define GRAZE_INSTANTIATE_2D(...)
#endif
#ifdef GRAZE_BUILD_2X
#define GRAZE_INSTANTIATE_2X GRAZE_INSTANTIATE
#else
#define GRAZE_INSTANTIATE_2X(...)
#endif
#ifdef GRAZE_BUILD_3F
#define GRAZE_INSTANTIATE_3F GRAZE_INSTANTIATE
#else
#define GRAZE_INSTANTIATE_3F(...)
#endif
#ifdef GRAZE_BUILD_3D
#define GRAZE_INSTANTIATE_3D GRAZE_INSTANTIATE
#else
#define GRAZE_INSTANTIATE_3D(...)
#endif
#ifdef GRAZE_BUILD_3X
#define GRAZE_INSTANTIATE_3X GRAZE_INSTANTIATE
#else
#define GRAZE_INSTANTIATE_3X(...)
#endif

#include <graze/graze.hpp>
#include <graze/io/io.hpp>

// Only the engine needs this one, and it needs all the shapes first.
#include <graze/detail/shapes/built_in_shapes.hpp>

// The entry point of `subtract` and `unite`, which `graze.hpp` leaves out.
#include <graze/detail/shapes/polygon_clipping.hpp>

// Authoring builds its hulls in double for float, and also in 2D for 3D, so a space brings those builders with it.
namespace GRAZE_NAMESPACE::detail {
#if !defined(GRAZE_BUILD_2D) && (defined(GRAZE_BUILD_2F) || defined(GRAZE_BUILD_3F) || defined(GRAZE_BUILD_3D))
GRAZE_DEFINE(build_polytope<2, double>)
#endif
#if !defined(GRAZE_BUILD_3D) && defined(GRAZE_BUILD_3F)
GRAZE_DEFINE(build_polytope<3, double>)
#endif
#if !defined(GRAZE_BUILD_2X) && defined(GRAZE_BUILD_3X)
GRAZE_DEFINE(build_polytope<2, Fixed>)
#endif
}  // namespace GRAZE_NAMESPACE::detail
