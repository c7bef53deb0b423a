#pragma once

#include <graze/math/fixed.hpp>

// Each declares a template's short names: `Sphere3f`, `Sphere3d` and, for `Fixed`, `Sphere3x`.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are template names
#define GRAZE_ALIASES_IN(N, Name)       \
    using Name##N##f = Name<N, float>;  \
    using Name##N##d = Name<N, double>; \
    using Name##N##x = Name<N, ::graze::Fixed>
// NOLINTEND(bugprone-macro-parentheses)

#define GRAZE_ALIASES(Name)    \
    GRAZE_ALIASES_IN(2, Name); \
    GRAZE_ALIASES_IN(3, Name)
