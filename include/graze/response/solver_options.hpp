#pragma once

#include <graze/detail/core/memory.hpp>
#include <graze/math/aliases.hpp>
#include <graze/math/vec.hpp>
#include <graze/response/material.hpp>
#include <optional>

namespace GRAZE_NAMESPACE {

/// Lengths and speeds that are left out follow the size of each body, so any unit of length works untuned.
template <int N, Scalar T>
struct SolverOptions {
    Vec<N, T> gravity{};
    ContactMaterial<T> material{};  ///< For every material number that `set_material` was not told of.
    CombineRules rules{};
    std::uint32_t max_iterations = 64;  ///< The most passes over an island in a step. Most take 8.

    std::optional<T> slop{};                 ///< The overlap that is left alone; at most 1/200 of a body's width.
    std::optional<T> depenetration_speed{};  ///< How fast a body leaves an overlap; twice its width per unit of time.
    std::optional<T> bounce_speed{};         ///< Anything slower does not bounce; what two steps of falling give.
    std::optional<T> sleep_speed{};          ///< Anything slower is at rest; 1/100 of its length per unit of time.
    T time_to_sleep = detail::half<T>;       ///< `unbounded<T>` keeps all awake.
    std::pmr::memory_resource* memory = detail::default_memory();

    /// False for a NaN, a negative number, a material that is not valid, and without iterations or memory.
    [[nodiscard]] bool is_valid() const {
        for (const std::optional<T>& value : {slop, depenetration_speed, bounce_speed, sleep_speed}) {
            if (value && !(math::is_within(*value, max_coordinate<T>) && *value >= T(0))) return false;
        }
        return math::is_within(gravity, max_coordinate<T>) && material.is_valid() && max_iterations > 0 &&
               math::is_finite(time_to_sleep) && time_to_sleep >= T(0) && (memory != nullptr || detail::lacks_pmr);
    }
};

GRAZE_ALIASES(SolverOptions);

}  // namespace GRAZE_NAMESPACE
