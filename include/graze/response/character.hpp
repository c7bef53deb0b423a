#pragma once

// What `move_character` is told, and what it reports.

#include <graze/detail/character/slide_planes.hpp>
#include <graze/world/collider.hpp>
#include <graze/world/reports.hpp>
#include <optional>

namespace GRAZE_NAMESPACE {
namespace detail {

/// Ground that can be edited, as it was when a character was last on it or over it.
template <int N, Scalar T>
struct KnownGround {
    ColliderId collider{};
    std::uint64_t checksum = 0;
    std::uint32_t part = no_part;
    Pose<N, T> part_pose{};  ///< If that is the child of a compound.

    friend bool operator==(const KnownGround&, const KnownGround&) = default;
};

}  // namespace detail

/// What one move leaves for the next, so that platforms carry the character, walls push it and rising ground lifts it.
/// It is plain data, to be saved with the world for rollback. Start afresh after teleporting the character or its
/// platform, and after `shift_origin`.
template <int N, Scalar T>
struct CharacterState {
    ColliderId platform{};  ///< What it stands on.
    Pose<N, T> platform_pose{};
    bool riding = false;  ///< It stands on `platform`, and moves with that.

    /// \cond
    detail::KnownGround<N, T> beneath{};  ///< For telling that an edit has raised the ground.
    std::uint64_t clock = UINT64_MAX;     ///< For telling which colliders have moved since.
    /// \endcond

    friend bool operator==(const CharacterState&, const CharacterState&) = default;
};

template <int N, Scalar T>
struct CharacterOptions {
    Vec<N, T> up = math::unit_axis<Vec<N, T>>(1);  ///< Of any length but 0.
    T step_height{};                               ///< The highest ledge that it walks onto.
    T max_slope = math::pi<T> / T(4);              ///< The steepest ground, from 0 to pi / 2.

    /// How far it follows ground that falls away. If left out, the step height, a quarter of its width, or what the
    /// steepest ground falls in this move, whichever is most.
    std::optional<T> snap_distance{};

    /// The gap that it keeps to what it runs into, where there is room. If left out, 1/100 of its width. With 0 it
    /// rests exactly on boxes and tiles.
    std::optional<T> skin{};

    std::uint64_t one_way_layers = 0;  ///< Colliders in these layers only hold up its feet.
    CharacterState<N, T> state{};      ///< From its last step.

    /// A jump or a walk that clips a corner by no more than this is shifted past it.
    T corner_correction{};
    T time_step{1};              ///< Only for `ground_velocity`.
    bool drops_through = false;  ///< No one-way platform holds it in this move.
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

    const char* refusal = nullptr;  ///< If it was refused, why.
    bool on_wall = false;           ///< It has met something too steep to stand on.
    bool at_ceiling = false;        ///< It has met something that faces down, within `max_slope`.
    Vec<N, T> wall_normal{};
    Vec<N, T> ground_velocity{};  ///< Beneath its feet, over the time since its last move.

    /// Of all that it stands on. The first is that of `ground`.
    InlineVector<std::uint32_t, 8> materials{};

    /// From where it would be without portals or seams to where it is. Turn the camera by this. The shape and `up` are
    /// not turned.
    Pose<N, T> transform{};

    /// \cond
    detail::SlidePlanes<N, T> planes{};  ///< For `clip`.
    /// \endcond

    /// What is left of a velocity after the ground, walls and ceilings of this move have stopped it, and a portal
    /// has turned it.
    [[nodiscard]] Vec<N, T> clip(const Vec<N, T>& velocity) const {
        const Vec<N, T> left = planes.size() == 0 ? velocity : planes.clip(velocity);
        return transform.rotation == Rotation<N, T>{} ? left : transform.rotation * left;
    }
};

namespace detail {

/// What the stages of `move_characters` tell each other about a character.
template <int N, Scalar T>
struct CrowdNotes {
    Vec<N, T> position{};  ///< Its next move starts from these two.
    CharacterState<N, T> state{};
    ColliderId last_platform{};
    Vec<N, T> velocity{};  ///< Of its move, before that was clipped.
    std::uint32_t first_in_bucket = 0;
    std::uint32_t next_in_bucket = 0;

    // What the world has done to it.
    bool has_ridden = false;
    bool has_news = false;    ///< Its neighbors have yet to make way.
    std::array<T, 2> rank{};  ///< How far it was pushed, and how far it has moved in all.
    Vec<N, T> carried{};
    Rotation<N, T> turned{};
    Pose<N, T> transform{};
    Vec<N, T> ground_velocity{};
    InlineVector<WorldHit<N, T>, 2> pushes{};
};

}  // namespace detail

/// All that `move_characters` needs of one character. Save it with the world for rollback.
template <int N, Scalar T>
struct Character {
    static constexpr int dimension = N;

    AnyShape<N, T> shape{};
    ColliderId collider{};             ///< Optional. Its pose follows the character, so that other things meet it.
    CharacterOptions<N, T> options{};  ///< The call supplies their `state` and `time_step`.
    QueryFilter filter{};

    T mass{80};  ///< This and the next count only among a solver's bodies.

    /// The most force that it pushes and braces with. If left out, half its weight, or what speeds it up by eight of
    /// its widths in a unit of time, if that is more.
    std::optional<T> strength{};

    Vec<N, T> velocity{};        ///< Relative to its ground. Gravity and jumps are yours to add.
    Vec<N, T> knockback{};       ///< The velocity that bodies have given it. It loses that by bracing on the ground.
    CharacterStep<N, T> step{};  ///< Its last. Give it a new one to put the character somewhere.

    /// \cond
    detail::CrowdNotes<N, T> notes{};  ///< Used within a call.
    /// \endcond
};

GRAZE_ALIASES(Character);
GRAZE_ALIASES(CharacterState);
GRAZE_ALIASES(CharacterOptions);
GRAZE_ALIASES(CharacterStep);

}  // namespace GRAZE_NAMESPACE
