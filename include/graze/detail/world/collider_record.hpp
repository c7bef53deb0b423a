#pragma once

// What a world stores of one collider.

#include <graze/detail/convex/manifold/kept_manifold.hpp>
#include <graze/detail/proxy/parts.hpp>
#include <graze/detail/proxy/validation.hpp>
#include <graze/world/collider.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Which narrowphase a collider needs. All but the last are convex, and neither sensors nor continuous.
enum class ShapeClass : std::uint8_t { Sphere, Capsule, Box, OtherConvex, General };

/// What a pair test reads comes first.
template <int N, Scalar T>
struct Collider {
    GRAZE_NO_UNIQUE_ADDRESS AnyShape<N, T> shape{};
    Pose<N, T> pose{};
    T margin{};
    T look_ahead{};       ///< Of a solver's body: how far beyond touching it needs manifolds.
    T bounding_radius{};  ///< No point of its core is further than this from the pose's origin.
    std::uint32_t material = 0;
    std::uint32_t body = 0;
    std::uint32_t generation : 24 = 0;
    bool alive : 1 = false;
    bool enabled : 1 = false;
    bool is_static : 1 = false;
    bool sensor : 1 = false;
    bool continuous : 1 = false;
    bool needs_ghost_filter : 1 = false;
    bool may_be_one_way : 1 = false;  ///< Its shape is a tile grid with a palette, or may hold one.
    bool may_roll : 1 = false;        ///< Its shape is round somewhere, or has children that may be.
    ShapeClass shape_class = ShapeClass::General;

    std::uint64_t layers = 0;
    std::uint64_t mask = 0;
    std::uint64_t user = 0;

    [[nodiscard]] bool is_present() const { return alive && enabled; }

    /// A static collider that is no sensor. No two of these pair.
    [[nodiscard]] bool is_scenery() const { return is_static && !sensor; }

    [[nodiscard]] ShapeProxy<N, T> proxy() const { return proxy_at(shape, pose); }

    [[nodiscard]] GRAZE_INLINE bool try_convex_proxy(ConvexProxy<N, T>& result) const {
        return ShapeTraits<AnyShape<N, T>>::try_convex_proxy_at(shape, pose, result);
    }

    [[nodiscard]] GRAZE_INLINE bool may_pair_with(const Collider& other) const {
        return (layers & other.mask) != 0 && (mask & other.layers) != 0 && (body == 0 || body != other.body) &&
               !(is_scenery() && other.is_scenery());
    }

    /// Holds all that may touch it while it is within `tolerance` of that pose.
    [[nodiscard]] GRAZE_INLINE Aabb<N, T> bounds_at(const Pose<N, T>& at_pose, T tolerance) const {
        return with_tolerance(envelope_at(at_pose), math::max(margin, look_ahead) + tolerance);
    }

    [[nodiscard]] GRAZE_INLINE Aabb<N, T> envelope_at(const Pose<N, T>& at_pose) const {
        if (const auto* const box = shape.template get_if<Obb<N, T>>()) {
            const ConvexProxy<N, T> placed = proxy_at(*box, at_pose);
            return Aabb<N, T>::around(placed.origin, core_bounds(placed).max);
        }
        ConvexProxy<N, T> convex;
        const bool is_convex = ShapeTraits<AnyShape<N, T>>::try_convex_proxy_at(shape, at_pose, convex);
        return is_convex ? bounds_of(convex) : envelope_of(proxy_at(shape, at_pose));
    }

    /// Within this gap the two have manifolds. They are in contact only within the larger margin.
    [[nodiscard]] GRAZE_INLINE T reach_to(const Collider& other) const {
        return math::max(math::max(margin, other.margin), look_ahead + other.look_ahead);
    }

    /// For a free slot. Sets all but `generation` and `alive`.
    void define(const AnyShape<N, T>& new_shape, const ColliderOptions<N, T>& options) {
        pose = options.pose;
        margin = options.margin;
        look_ahead = T(0);
        material = options.material;
        body = options.body;
        enabled = options.enabled;
        is_static = options.motion == Motion::Static;
        sensor = options.sensor;
        continuous = options.continuous;
        layers = options.layers;
        mask = options.mask;
        user = options.user;
        ShapeTraits<AnyShape<N, T>>::replace(shape, new_shape);
        follow_shape();
    }

    /// After a change of the shape or of the flags.
    void follow_shape() {
        const ShapeProxy<N, T> local = proxy_of(shape);
        const Aabb<N, T> box = local.radius() == T(0) ? bounds_of(local) : bounds_of(grown(local, -local.radius()));
        bounding_radius = is_bounded(box) ? math::length(math::max(-box.min, box.max)) : max_diameter<T>;
        may_be_one_way = has_shaped_tiles(local) ||
                         (!local.is_convex() && local.composite.solid && local.composite.ops->has_children);

        const ConvexProxy<N, T>& convex = local.convex;
        may_roll =
            local.radius() > T(0) || (local.is_convex() ? is_curved(convex.kind) : local.composite.ops->has_children);
        if (sensor || continuous || !ShapeTraits<AnyShape<N, T>>::is_of_convex_type(shape))
            shape_class = ShapeClass::General;
        else if (convex.kind == CoreKind::Point) shape_class = ShapeClass::Sphere;
        else if (convex.kind == CoreKind::Segment) shape_class = ShapeClass::Capsule;
        else if (convex.kind == CoreKind::Box && convex.rigid && convex.radius == T(0)) shape_class = ShapeClass::Box;
        else shape_class = ShapeClass::OtherConvex;
    }

    /// No point of its core moves further than this between two poses.
    [[nodiscard]] GRAZE_INLINE T travel(const Pose<N, T>& from, const Pose<N, T>& to) const {
        return travel_between(from, to, bounding_radius);
    }
};

}  // namespace GRAZE_NAMESPACE::detail
