#pragma once

// What `move_character` is told, and what it reports.

#include <graze/world/reports.hpp>
#include <optional>

namespace graze {

/// What one move leaves for the next, so that platforms carry the character. It is plain data, to be saved with the
/// world for rollback. Start afresh after teleporting the character or its platform, and after `shift_origin`.
template <int N, Scalar T>
struct CharacterState {
    ColliderId platform{};  ///< What it stands on; in the air, the one-way platform beneath it, if any.
    Pose<N, T> platform_pose{};
    bool riding = false;  ///< It stands on `platform`.

    friend bool operator==(const CharacterState&, const CharacterState&) = default;
};

template <int N, Scalar T>
struct CharacterOptions {
    Vec<N, T> up = math::unit_axis<Vec<N, T>>(1);  ///< Of any length but 0.
    T step_height{};                               ///< The highest ledge that it walks onto.
    T max_slope = math::pi<T> / T(4);              ///< The steepest ground, from 0 to pi / 2.

    /// How far it follows ground that falls away. If left out, the step height or a quarter of its width, if more.
    std::optional<T> snap_distance{};

    /// The gap that it keeps to everything. If left out, 1/100 of its width. It is never lost in rounding.
    std::optional<T> skin{};

    std::uint64_t one_way_layers = 0;  ///< Colliders in these layers only hold up its feet.
    CharacterState<N, T> state{};      ///< From its last step.
};

template <int N, Scalar T>
struct CharacterStep {
    static constexpr std::size_t max_hits = 16;

    Vec<N, T> position{};
    bool grounded = false;
    bool stuck = false;    ///< It overlaps something, and found no way out that crosses nothing else.
    bool refused = false;  ///< The input made no sense, and it stayed where it was.

    /// If it is grounded, what it stands on. On the edge of a step the normal is that of the tread.
    WorldHit<N, T> ground{};

    Vec<N, T> carried{};      ///< The part of its move that a platform made.
    Rotation<N, T> turned{};  ///< How that platform turned. The shape is not turned with it.

    /// What it ran into, landed on or was pushed by, in order, once for each collider, part and normal.
    InlineVector<WorldHit<N, T>, max_hits> hits{};

    CharacterState<N, T> state{};
};

GRAZE_ALIASES(CharacterState);
GRAZE_ALIASES(CharacterOptions);
GRAZE_ALIASES(CharacterStep);

}  // namespace graze
