#pragma once

#include <graze/core/ids.hpp>
#include <graze/queries/results.hpp>
#include <graze/response/material.hpp>

namespace GRAZE_NAMESPACE {

/// A manifold that is about to be solved. It may only look ahead, and then all its depths are negative.
template <int N, Scalar T>
struct SolverContact {
    ColliderId a{};  ///< The one with the lower index.
    ColliderId b{};
    std::uint64_t user_a = 0;
    std::uint64_t user_b = 0;
    const Manifold<N, T>& manifold;

    // These may be changed. A change that is not valid is ignored.
    ContactMaterial<T> material{};
    Vec<N, T> surface_velocity{};  ///< Friction drags `b` over `a` at this velocity, as a conveyor belt `a` would.
};

/// Sees each manifold before it is solved, perhaps several times in a step, and returns false to drop it. It runs on
/// the calling thread, and must not edit the world or the solver.
template <class F, int N, class T>
concept ContactModifier = std::is_invocable_r_v<bool, F&, SolverContact<N, T>&>;

GRAZE_ALIASES(SolverContact);

}  // namespace GRAZE_NAMESPACE
