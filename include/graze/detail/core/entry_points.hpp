#pragma once

// The boundary between a user's code and the engine, for the compiled build.
//
// An entry point is a function template on `<int N, Scalar T>` that is not overloaded and not inline, followed by
// `GRAZE_ENTRY_POINT(name);`. What that line means depends on the build:
//
//     header-only             nothing: each file instantiates what it calls
//     GRAZE_COMPILED          `extern template` for every space, so that a file instantiates none of it
//     implementation.hpp      an explicit instantiation for each space that was asked for, or an address in the twin
//
// A linker keeps one copy of each inline function, whichever it sees first. If the engine shared one with a user's
// file, a Debug game could slow the engine down by supplying its unoptimised copy. So whatever both sides call must be
// an entry point, which only the engine emits; or inlined there; or have another name there, by `GRAZE_OWN_COPY` or by
// the inline namespace `GRAZE_ISA`. .ci/run lists any that is none of these.

#include <graze/detail/core/avx2_twin.hpp>

namespace GRAZE_NAMESPACE::detail {

#ifdef GRAZE_COMPILED
inline constexpr bool is_compiled = true;
#else
inline constexpr bool is_compiled = false;
#endif

}  // namespace GRAZE_NAMESPACE::detail

// implementation.hpp defines these first, for the engine's own file.
#ifndef GRAZE_IMPLEMENTATION
#ifdef GRAZE_COMPILED
#define GRAZE_INSTANTIATE(name, ...) extern template decltype(__VA_ARGS__) __VA_ARGS__;
#else
#define GRAZE_INSTANTIATE(name, ...)
#endif
#define GRAZE_INSTANTIATE_2F GRAZE_INSTANTIATE
#define GRAZE_INSTANTIATE_2D GRAZE_INSTANTIATE
#define GRAZE_INSTANTIATE_2X GRAZE_INSTANTIATE
#define GRAZE_INSTANTIATE_3F GRAZE_INSTANTIATE
#define GRAZE_INSTANTIATE_3D GRAZE_INSTANTIATE
#define GRAZE_INSTANTIATE_3X GRAZE_INSTANTIATE
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are template names

/// For a function that exists in one dimension only.
#define GRAZE_ENTRY_POINT_IN(N, function)                                \
    GRAZE_INSTANTIATE_##N##F(function##_##N##f, function<N, float>)      \
        GRAZE_INSTANTIATE_##N##D(function##_##N##d, function<N, double>) \
            GRAZE_INSTANTIATE_##N##X(function##_##N##x, function<N, Fixed>) static_assert(true)

#define GRAZE_ENTRY_POINT(function)    \
    GRAZE_ENTRY_POINT_IN(2, function); \
    GRAZE_ENTRY_POINT_IN(3, function)

/// For `function<N, T, Type<N, T>>`, where `Type` is a built-in shape or broadphase. With a type of the user's own, the
/// function is instantiated in the user's file.
#define GRAZE_ENTRY_POINT_WITH_IN(N, function, Type)                                            \
    GRAZE_INSTANTIATE_##N##F(function##_##Type##N##f, function<N, float, Type<N, float>>)       \
        GRAZE_INSTANTIATE_##N##D(function##_##Type##N##d, function<N, double, Type<N, double>>) \
            GRAZE_INSTANTIATE_##N##X(function##_##Type##N##x, function<N, Fixed, Type<N, Fixed>>) static_assert(true)

#define GRAZE_ENTRY_POINT_WITH(function, Type)    \
    GRAZE_ENTRY_POINT_WITH_IN(2, function, Type); \
    GRAZE_ENTRY_POINT_WITH_IN(3, function, Type)

// NOLINTEND(bugprone-macro-parentheses)
