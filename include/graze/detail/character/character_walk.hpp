#pragma once

// The part of a move that was asked for, in separate legs for rising, walking and falling.

#include <graze/detail/character/character_slide.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A displacement, split along `up`. What rounding leaves of one part in the other must be no jump and no creep.
template <int N, Scalar T>
struct Stride {
    Stride(const CharacterShape<N, T>& shape, const Vec<N, T>& displacement, const CharacterOptions<N, T>& options)
        : rise(math::dot(displacement, shape.up)), across(displacement - shape.up * rise) {
        const T noise = tolerance::length(math::max_abs(displacement));
        if (math::max_abs(across) <= noise) across = {};
        if (rise <= noise) rise = math::min(rise, T(0));

        constexpr T steepest_followed = constant<T>(1.3);  // About 75 degrees.
        const auto [sin, cos] = math::sin_cos(math::min(options.max_slope, steepest_followed));
        const T down_slope = options.snap_distance ? T(0) : math::length(across) * (sin / cos);
        snap_distance =
            options.snap_distance.value_or(math::max(math::max(options.step_height, shape.width / T(4)), down_slope));
    }

    /// How far round its box the casts of a move are likely to reach.
    [[nodiscard]] Aabb<N, T> halo(const CharacterShape<N, T>& shape, T step_height) const {
        // A long move searches again on its way.
        const T limit = shape.length;
        const Vec<N, T> ahead = math::clamp(across, Vec<N, T>(-limit), Vec<N, T>(limit));
        const Vec<N, T> above = shape.up * math::min(math::max(rise, step_height), limit);
        const Vec<N, T> below = shape.up * -math::min(rise > T(0) ? T(0) : snap_distance - rise, limit);
        const Vec<N, T> aside(math::min(math::length(across) * half<T>, shape.width / T(4)) + shape.skin * T(3) +
                              shape.rounding * T(24));
        const Vec<N, T> none{};
        return {math::min(ahead, none) + math::min(above, below) - aside,
                math::max(ahead, none) + math::max(above, below) + aside};
    }

    T rise;
    Vec<N, T> across;
    T snap_distance{};
};

template <int N, Scalar T>
class CharacterWalk {
public:
    using V = Vec<N, T>;
    using Path = CharacterPath<N, T>;

    CharacterWalk(const CharacterSlide<N, T>& slide, const Stride<N, T>& stride, T step_height)
        : slide_(slide),
          probe_(slide.probe()),
          shape_(probe_.shape()),
          stride_(stride),
          up_(shape_.up),
          step_height_(step_height) {}

    void run(Path& path) const {
        if (stride_.rise > T(0)) {
            slide_.run(path, up_ * stride_.rise, Leg::Rise);
            slide_.run(path, stride_.across, Leg::Walk);
        } else {
            walk_and_fall(path);
        }
        if (shape_.skin > T(0)) regain_skin(path);
    }

private:
    /// Where a path stood on the ground. It borrows the hits, to which a path only ever adds.
    struct Start {
        explicit Start(const Path& path)
            : position(path.position), foothold(path.ground ? path.ground->point : V{}), hits(path.hits) {}

        V position;
        V foothold;
        std::span<const WorldHit<N, T>> hits;
    };

    /// Where there is room, it ends a skin above its ground, and clear of what it has grazed.
    GRAZE_NOINLINE void regain_skin(Path& path) const {
        if (path.ground && path.missing_skin > T(0)) {
            const V lift = up_ * path.missing_skin;
            const auto ceiling = probe_.cast(path.position, lift, {shape_.skin});
            path.position = ceiling ? ceiling->position : path.position + lift;
        }
        // A box that has been nudged would no longer drop into a shaft that it fits.
        const std::optional<V> normal = shape_.is_round() ? probe_.touched_normal(path.position) : std::nullopt;
        const T clearance = normal ? shape_.rounding_along(*normal) * T(4) : T(0);
        if (!normal || clearance * T(2) > shape_.skin) return;
        Path away{path.position};
        slide_.run(away, *normal * (clearance * T(2)), Leg::Free, {clearance});
        path.position = away.position;
    }

    [[nodiscard]] T climb_between(const V& from, const V& to) const {
        return math::max(math::dot(to - from, up_), T(0));
    }

    void walk_and_fall(Path& path) const {
        // Whether it stood on the ground is asked only when that matters.
        Path start = path;
        slide_.run(path, stride_.across, Leg::Walk);
        if (path.obstacle && step_height_ > T(0) && slide_.snap(start, T(0))) {
            // A short walk need not be made again.
            if (piece_count() > 1) walk_with_steps(path = start);
            else finish_piece(path, Start(start), stride_.across);
            // Beside a wall it may yet slip into a shaft.
            if (path.ground && !path.obstacle) return;
        }
        slide_.run(path, up_ * stride_.rise, Leg::Fall);
        if (path.ground) return;
        const bool follows =
            stride_.across != V{} && stride_.snap_distance > T(0) && (start.ground || slide_.snap(start, T(0)));
        slide_.snap(path, follows ? stride_.snap_distance + climb_between(start.position, path.position) : T(0));
    }

    /// Pieces of a walk are short enough to land on each stair.
    [[nodiscard]] int piece_count() const {
        constexpr int max_pieces = 32;
        const T quarters = math::length(stride_.across) / math::max(shape_.width / T(4), slide_.foothold());
        return 1 + static_cast<int>(math::min(quarters, T(max_pieces - 1)));
    }

    GRAZE_NOINLINE void walk_with_steps(Path& path) const {
        const int pieces = piece_count();
        const V piece = stride_.across / T(pieces);
        for (int i = 0; i < pieces; ++i) {
            const Start start(path);
            const bool stands = path.ground.has_value();
            slide_.run(path, piece, Leg::Walk);
            if (stands) finish_piece(path, start, piece);
        }
    }

    void finish_piece(Path& path, const Start& start, const V& piece) const {
        if (path.obstacle && step_up(path, start, piece)) return;
        slide_.snap(path, stride_.snap_distance + climb_between(start.position, path.position));
    }

    /// Up, across and down again. That replaces `path` if it gets further, and ends on ground that is not too high.
    GRAZE_NOINLINE bool step_up(Path& path, const Start& start, const V& across) const {
        const auto gets_further = [&](const V& position) {
            return math::dot(position - path.position, math::normalize(across)) > math::length(across) / T(256);
        };
        Path over;
        go_over(over, start, step_height_ + shape_.skin, across);
        if (!gets_further(over.position)) {
            const T head = shape_.lowest + shape_.height;
            if (!over.obstacle || math::dot(over.obstacle->point - start.position, up_) <= head) return false;
            go_over(over, start, headroom(start.position, across, *over.obstacle), across);
            if (!gets_further(over.position)) return false;
        }
        if (!slide_.snap(over, climb_between(start.position, over.position)) || !gets_further(over.position) ||
            !slide_.footing().is_step(start.foothold, over.ground->point))
            return false;
        path = over;
        return true;
    }

    void go_over(Path& over, const Start& start, T height, const V& across) const {
        const V lift = up_ * (height + shape_.rounding_along(up_) * T(4));
        const auto ceiling = probe_.cast(start.position, lift, {});
        over.restart(ceiling ? ceiling->position : start.position + lift, start.hits);
        slide_.run(over, across, Leg::Walk);
    }

    /// How far it could rise under a lintel that it has met at the full height of a step.
    [[nodiscard]] T headroom(const V& start, const V& across, const WorldHit<N, T>& lintel) const {
        const V beneath = start + across - lintel.normal * slide_.foothold();
        const T height = step_height_ + shape_.skin;
        const CastRules<T> rules{.passes_overlaps = true};
        const auto ceiling = probe_.cast(beneath, up_ * height, rules);
        return ceiling ? height * ceiling->hit.t - shape_.rounding_along(up_) * T(4) : T(0);
    }

    const CharacterSlide<N, T>& slide_;
    CharacterProbe<N, T>& probe_;
    const CharacterShape<N, T>& shape_;
    const Stride<N, T>& stride_;
    V up_;
    T step_height_;
};

}  // namespace GRAZE_NAMESPACE::detail
