#pragma once

// The colliders that particles may meet, each with its move. Particles that follow each other in a batch mostly meet
// the same few, so the result of one search of the world is kept for as large a region as holds only a few.

#include <graze/detail/character/character_scene.hpp>
#include <graze/detail/deformable/particle_cast.hpp>

namespace GRAZE_NAMESPACE::detail {

/// One of `count` equal parts of a span of time.
struct TimeSlice {
    int index = 0;
    int count = 1;
};

/// Where a collider is at the two ends of a span of time.
template <int N, Scalar T>
struct PoseSpan {
    Pose<N, T> start;
    Pose<N, T> end;

    /// Slices that follow each other share a pose to the last bit.
    [[nodiscard]] PoseSpan sliced(TimeSlice slice) const {
        if (slice.count == 1) return *this;
        const Trajectory<N, T> path(start, end);
        const auto at = [&](int index) {
            return index == 0 ? start : index == slice.count ? end : path.at(T(index) / T(slice.count));
        };
        return {at(slice.index), at(slice.index + 1)};
    }
};

template <int N, Scalar T>
struct ParticleObstacle {
    ParticleObstacle(const SeenCollider<N, T>& collider, TimeSlice substep)
        : id(collider.id),
          user(collider.user),
          material(collider.material),
          shape(proxy_of(*collider.shape)),
          position(collider.pose.position),
          moves(collider.start.has_value()),
          is_ball(shape.is_convex() && shape.convex.kind == CoreKind::Point && shape.convex.origin == Vec<N, T>{}),
          poses{collider.start.value_or(collider.pose), collider.pose} {
        const Aabb<N, T> own = bounds_of(shape);
        slop = slop_against(own);
        size = math::max_component(own.half_extents());
        if (moves) poses = poses.sliced(substep);
        bounds = bounds_of(moved(shape, poses.end));
        if (moves) cover_move(own);
        bounds = with_tolerance(bounds, slop * slops_per_radius<T>);
    }

    ColliderId id;
    std::uint64_t user;
    std::uint32_t material;
    ShapeProxy<N, T> shape;  ///< In its own frame.
    Vec<N, T> position;      ///< At present, which is after the last substep.
    bool moves;
    bool is_ball;  ///< Its rotation changes nothing but the velocity of its surface.
    PoseSpan<N, T> poses;
    T angle{};  ///< By which its shape rotates.
    T slop{};   ///< No part of it needs more.
    T size{};
    Aabb<N, T> bounds{};  ///< Of its whole move.

    /// The facets that one particle has gathered from it: all those in a region of its frame.
    struct Gathered {
        std::uint32_t particle = 0;
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
        bool are_too_many = false;
        Aabb<N, T> region{};
    };
    Gathered gathered{};

private:
    void cover_move(const Aabb<N, T>& own) {
        bounds = bounds.merged(bounds_of(moved(shape, poses.start)));
        angle = is_ball ? T(0) : Trajectory<N, T>(poses.start, poses.end).rate();
        if (angle == T(0)) return;
        // No point strays further than this from the chord of its arc.
        const Vec<N, T> corner = math::max(math::abs(own.min), math::abs(own.max));
        bounds =
            is_bounded(own) ? bounds.padded(angle * angle * math::length(corner) / T(8)) : Aabb<N, T>::everything();
    }
};

template <int N, Scalar T>
class ParticleObstacles {
public:
    using V = Vec<N, T>;
    using Obstacle = ParticleObstacle<N, T>;

    ParticleObstacles(const CharacterScene<N, T>& scene, TimeSlice substep) : scene_(scene), substep_(substep) {}

    /// Visits at least those whose moves touch the path of a box. `path` is the bounds of that.
    GRAZE_INLINE void along(const Aabb<N, T>& box, const V& motion, const Aabb<N, T>& path,
                            const std::invocable<Obstacle&> auto& visit) {
        if (!region_.encloses(path) && !gather(path, motion)) return search(box, motion, path, visit);
        for (Obstacle& obstacle : kept_) visit(obstacle);
    }

private:
    static constexpr std::size_t capacity = 12;

    /// The halo, in sizes of a path, doubles while it holds no more than `few` colliders, and halves above twice that.
    static constexpr std::size_t few = 3;
    static constexpr T min_halo = constant<T>(0.25);
    static constexpr T max_halo = T(256);

    /// The world finds colliders where they are now, so a search must reach as far as they have moved.
    [[nodiscard]] T reach_of_moves(const Aabb<N, T>& box) const {
        return math::min(scene_.reach(box, this_frame).value_or(T(0)), max_separation<T>);
    }

    /// False if there are too many to keep.
    GRAZE_NOINLINE bool gather(const Aabb<N, T>& path, const V& motion) {
        if (math::max_abs(motion) > longest_kept_) return false;
        const T size = math::max_component(path.max - path.min);
        region_ = path.padded(math::min(size * halo_, max_coordinate<T>));
        kept_.clear();
        std::size_t count = 0;
        const Aabb<N, T> wider = with_tolerance(region_, reach_of_moves(region_));
        scene_.for_each_near(wider, this_frame, [&](const SeenCollider<N, T>& collider) {
            if (count > capacity) return;
            const Obstacle obstacle(collider, substep_);
            if (obstacle.bounds.intersects(region_) && ++count <= capacity) kept_.push_back(obstacle);
        });
        if (count <= few) halo_ = math::min(halo_ * T(2), max_halo);
        if (count > few * 2) halo_ = math::max(halo_ / T(count > capacity ? 8 : 2), min_halo);
        if (count <= capacity) return true;
        if (halo_ == min_halo) longest_kept_ = math::max_abs(motion) * half<T>;
        region_ = Aabb<N, T>::nothing();
        return false;
    }

    GRAZE_NOINLINE void search(const Aabb<N, T>& box, const V& motion, const Aabb<N, T>& path,
                               FunctionRef<void(Obstacle&)> visit) const {
        const auto pass_on = [&](const SeenCollider<N, T>& collider) {
            Obstacle obstacle(collider, substep_);
            visit(obstacle);
        };
        const T reach = reach_of_moves(path);
        if (scene_.for_each_along) scene_.for_each_along(with_tolerance(box, reach), motion, this_frame, pass_on);
        else scene_.for_each_near(with_tolerance(path, reach), this_frame, pass_on);
    }

    const CharacterScene<N, T>& scene_;
    TimeSlice substep_;
    T halo_ = min_halo;
    T longest_kept_ = unbounded<T>;              // The bounds of a longer path have been found to hold too many.
    Aabb<N, T> region_ = Aabb<N, T>::nothing();  // All that touch it are kept.
    InlineVector<Obstacle, capacity> kept_;
};

}  // namespace GRAZE_NAMESPACE::detail
