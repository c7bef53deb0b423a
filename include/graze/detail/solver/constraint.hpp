#pragma once

// The manifolds that a step solves.

#include <graze/detail/solver/body_frames.hpp>

namespace GRAZE_NAMESPACE::detail {

enum class Nearness : std::uint8_t {
    Touching,  ///< Within the slop.
    Ahead,     ///< It only looks ahead, and will likely bear no load.
    Passed,    ///< It was dropped because the body's path is clear of it.
};

/// One manifold. Its side `b` is dynamic, so it may be the other way round than the manifold.
template <int N, Scalar T>
struct Constraint {
    const Manifold<N, T>* manifold;
    std::array<std::uint32_t, 2> rows;
    std::array<std::uint32_t, 2> colliders;
    std::uint32_t place;  ///< Of the manifold in the world's array; `no_index` if the solver made it.
    std::uint32_t view;   ///< Among those of the step; `no_index` unless it is through a seam or a portal.
    bool touches;         ///< The world reports the pair.
    std::uint8_t region = 0;

    // The reader sets the rest.
    std::uint8_t point_count = 0;  ///< 0 if it was dropped.
    std::int8_t upper = -1;        ///< Which side lies on the other; -1 if they are side by side.
    Nearness nearness = Nearness::Touching;
    std::uint32_t record = no_index;
    T blow{};  ///< The speed at which its sides meet in this step, if that is much more than resting bodies have.

    [[nodiscard]] GRAZE_INLINE T sign() const { return T(1 - 2 * static_cast<int>(colliders[0] > colliders[1])); }
    [[nodiscard]] GRAZE_INLINE Vec<N, T> normal() const { return manifold->normal * sign(); }
    [[nodiscard]] GRAZE_INLINE bool has_image() const { return view != no_index && rows[0] != 0; }

    /// Of side `a`, in the space of side `b`.
    [[nodiscard]] GRAZE_INLINE const Flight<N, T>& flight_a(const StepState<N, T>& step) const {
        return view == no_index ? step.flight(rows[0]) : step.scratch.views[view].flight;
    }
};

/// If side `a` is one: as side `b` sees it.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE std::optional<Platform<N, T>> platform_of(const StepState<N, T>& step,
                                                                     const Constraint<N, T>& constraint) {
    const Platform<N, T>* const found = step.platform_at(constraint.colliders[0]);
    if (found == nullptr) return {};
    if (constraint.view == no_index) return *found;
    const Pose<N, T>& frame = step.scratch.views[constraint.view].frames[0];
    return Platform<N, T>{found->collider, carried(frame, found->start), found->local_center,
                          turned(frame.rotation, found->velocity), found->was_posed};
}

/// The numbers of a constraint. Spare points repeat the last.
template <int N, class Number>
struct alignas(fields_alignment<Number>) ManifoldFields {
    struct Point {
        std::array<Number, std::size_t{N}> position;
        Number depth;  ///< With the skins of the bodies.
    };

    std::array<Number, std::size_t{N}> normal;
    Number count;
    std::array<Point, max_contact_points<N>> points;
    Number restitution;
    Number static_friction;
    Number kinetic_friction;
    Number rolling_resistance;
};

template <int N, Scalar T>
struct ConstraintScratch {
    explicit ConstraintScratch(std::pmr::memory_resource* memory)
        : all(memory),
          unsorted(memory),
          region_starts(memory),
          fields(memory),
          surface_velocities(memory),
          own_manifolds(memory),
          own_pairs(memory),
          own_frames(memory) {}

    [[nodiscard]] GRAZE_INLINE IndexRun of(std::uint32_t region) const {
        return {region_starts[region], region_starts[region + 1]};
    }

    [[nodiscard]] GRAZE_INLINE std::span<const Constraint<N, T>> in(std::uint32_t region) const {
        return {all.data() + of(region).first, all.data() + of(region).end};
    }

    Scratch<Constraint<N, T>> all;  ///< In the order of their regions.
    Scratch<Constraint<N, T>> unsorted;
    Scratch<std::uint32_t> region_starts;
    Scratch<ManifoldFields<N, T>> fields;   ///< By constraint.
    Scratch<Vec<N, T>> surface_velocities;  ///< By constraint, if the step has a modifier.
    Scratch<Manifold<N, T>> own_manifolds;  ///< With the platforms that the world has at the end of their paths.
    Scratch<std::array<std::uint32_t, 2>> own_pairs;
    Scratch<Pose<N, T>> own_frames;  ///< In a world with seams or portals.
};

/// How far beyond touching a body that moves by `travel` in a step needs manifolds. Much further, and their planes
/// would say little of its real path, which is then swept.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE T look_ahead_for(const BodySize<N, T>& size, const Flight<N, T>& flight, T travel) {
    return size.width * constant<T>(1.0 / 50) + flight.skin * T(8) + math::min(travel, size.width * constant<T>(0.25));
}

}  // namespace GRAZE_NAMESPACE::detail
