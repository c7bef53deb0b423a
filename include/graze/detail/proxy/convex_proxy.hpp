#pragma once

// The proxy of a convex shape: all that the algorithms know of it, like `b2ShapeProxy` in Box2D. With one proxy type,
// an algorithm is compiled once for a dimension and scalar, however many shape types there are. The radius is kept
// apart from the core, so that round shapes are exact and their cores seldom overlap.

#include <cstdint>
#include <graze/core/inline_vector.hpp>
#include <graze/detail/geometry/polytope.hpp>
#include <graze/detail/proxy/placement.hpp>
#include <optional>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct FaceCorner {
    Vec<N, T> position{};
    std::uint32_t id = 0;  ///< The same for this corner in every query.
};

/// The flat piece of a surface that looks most nearly in some direction: a polygon, a line, or nothing.
template <int N, Scalar T>
struct Face {
    static constexpr std::size_t capacity = N == 2 ? 2 : 32;

    InlineVector<FaceCorner<N, T>, capacity> corners;  ///< In order, either way round.
    Vec<N, T> normal{};                                ///< Outward and unit, or zero for a line in 3D.
};

enum class ShapeError : std::uint8_t { NotFinite, Negative, OutOfRange };

/// A convex core that is known by its support function. All of it is in the shape's own frame.
template <int N, Scalar T>
struct SupportOps {
    Vec<N, T> (*support)(const void* shape, const Vec<N, T>& direction) = nullptr;
    void (*face)(const void* shape, const Vec<N, T>& direction, Face<N, T>& face) = nullptr;  ///< Optional.
    Moments<N, T> (*moments)(const void* shape) = nullptr;                                    ///< Optional.

    /// Optional, for a solid of revolution: the unit direction of its axis, which passes through the origin.
    Vec<N, T> (*axis)(const void* shape) = nullptr;

    /// Optional, for bad numbers that the support points could hide.
    std::optional<ShapeError> (*find_shape_error)(const void* shape) = nullptr;
};

/// What the core of a `ConvexProxy` is, before `axes` and `origin` map it to the world.
enum class CoreKind : std::uint8_t {
    Point,      ///< The origin.
    Segment,    ///< From the origin along the first axis.
    Triangle,   ///< The origin and the ends of the first two axes.
    Box,        ///< `half_extents` either way along each axis.
    Hull,       ///< `data` is a `Polytope`.
    Cylinder,   ///< In 3D, about the last axis. `half_extents` is the radius twice, and then half the height.
    Curved,     ///< `ops` describe `data`.
    HalfSpace,  ///< Behind the origin; the first axis is the outward unit normal.
};

/// Whether a core's surface may be curved, so that GJK and EPA only converge on it.
[[nodiscard]] GRAZE_INLINE constexpr bool is_curved(CoreKind kind) {
    return kind == CoreKind::Cylinder || kind == CoreKind::Curved;
}

/// Every convex shape, as the queries see it: a core under an affine map, grown by a radius.
/// It borrows from the shape that it was made from.
template <int N, Scalar T>
struct ConvexProxy {
    // Constructors, here and in `Part`, keep GCC from clearing the whole with a slow string instruction first.
    GRAZE_INLINE ConvexProxy() : ConvexProxy(CoreKind::Point, Vec<N, T>(T(0))) {}
    GRAZE_INLINE ConvexProxy(CoreKind core, const Vec<N, T>& position) : ConvexProxy(core, position, Mat<N, T>(T(1))) {}
    GRAZE_INLINE ConvexProxy(CoreKind core, const Vec<N, T>& position, const Mat<N, T>& map)
        : kind(core), origin(position), axes(map) {}

    CoreKind kind;
    bool rigid = true;     ///< Unless the core is a point, segment or triangle: `axes` is a rotation.
    bool is_part = false;  ///< Its tests run deep within searches, and must be sparing with the stack.
    T radius{};
    Vec<N, T> origin;
    Mat<N, T> axes;
    Vec<N, T> half_extents{};  ///< Of a box or cylinder.
    const void* data = nullptr;
    const SupportOps<N, T>* ops = nullptr;

    [[nodiscard]] GRAZE_INLINE static ConvexProxy point(const Vec<N, T>& position, T radius = T(0)) {
        ConvexProxy proxy(CoreKind::Point, position);
        proxy.radius = radius;
        return proxy;
    }

    [[nodiscard]] GRAZE_INLINE static ConvexProxy segment(const Vec<N, T>& a, const Vec<N, T>& b, T radius = T(0)) {
        ConvexProxy proxy(CoreKind::Segment, a);
        proxy.radius = radius;
        proxy.axes[0] = b - a;
        return proxy;
    }

    [[nodiscard]] GRAZE_INLINE static ConvexProxy triangle(const Vec<N, T>& a, const Vec<N, T>& b, const Vec<N, T>& c) {
        ConvexProxy proxy(CoreKind::Triangle, a);
        proxy.axes[0] = b - a;
        proxy.axes[1] = c - a;
        return proxy;
    }

    [[nodiscard]] GRAZE_INLINE static ConvexProxy box(const Vec<N, T>& center, const Mat<N, T>& rotation,
                                                      const Vec<N, T>& half_sizes) {
        ConvexProxy proxy(CoreKind::Box, center, rotation);
        proxy.half_extents = half_sizes;
        return proxy;
    }

    [[nodiscard]] GRAZE_INLINE static ConvexProxy box(const Aabb<N, T>& extent) {
        return box(extent.center(), Mat<N, T>(T(1)), extent.half_extents());
    }

    [[nodiscard]] static ConvexProxy half_space(const Vec<N, T>& point_on_plane, const Vec<N, T>& unit_normal) {
        ConvexProxy proxy(CoreKind::HalfSpace, point_on_plane);
        proxy.axes[0] = unit_normal;
        return proxy;
    }

    [[nodiscard]] static ConvexProxy curved(const void* shape, const SupportOps<N, T>& description,
                                            const Vec<N, T>& position = {}) {
        ConvexProxy proxy(CoreKind::Curved, position);
        proxy.data = shape;
        proxy.ops = &description;
        return proxy;
    }

    [[nodiscard]] GRAZE_INLINE const Polytope<N, T>& hull() const { return *static_cast<const Polytope<N, T>*>(data); }
    [[nodiscard]] GRAZE_INLINE const Vec<N, T>& plane_normal() const { return axes[0]; }
};

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE ConvexProxy<N, T> moved(ConvexProxy<N, T> proxy, const Pose<N, T>& pose) {
    proxy.origin = pose.to_world(proxy.origin);
    proxy.axes = math::multiply(pose.rotation.matrix(), proxy.axes);
    return proxy;
}

/// Whether `moved` can take the proxy there. A radius cannot be stretched, so such a proxy must first become a core.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY bool can_follow(const ConvexProxy<N, T>& proxy, const Placement<N, T>& placement) {
    return placement.similar || proxy.radius == T(0) || proxy.kind == CoreKind::HalfSpace;
}

/// Mirroring leaves the front of a triangle, or of a segment in 2D, on the same side of the shape.
template <int N, Scalar T>
GRAZE_OWN_COPY void restore_winding(ConvexProxy<N, T>& proxy) {
    if (proxy.kind == CoreKind::Triangle) {
        std::swap(proxy.axes[0], proxy.axes[1]);
    } else if (proxy.kind == CoreKind::Segment) {
        proxy.origin += proxy.axes[0];
        proxy.axes[0] = -proxy.axes[0];
    } else if (proxy.kind == CoreKind::Box || proxy.kind == CoreKind::Cylinder) {
        proxy.axes[0] = -proxy.axes[0];
    }
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY ConvexProxy<N, T> moved(ConvexProxy<N, T> proxy, const Placement<N, T>& placement) {
    if (proxy.kind == CoreKind::HalfSpace) {
        return ConvexProxy<N, T>::half_space(placement.to_world(proxy.origin + proxy.plane_normal() * proxy.radius),
                                             placement.normal_to_world(proxy.plane_normal()));
    }
    proxy.origin = placement.to_world(proxy.origin);
    proxy.axes = math::multiply(placement.linear, proxy.axes);
    proxy.radius *= placement.least_scale;
    if (placement.mirrored) restore_winding(proxy);

    if ((proxy.kind == CoreKind::Box || proxy.kind == CoreKind::Cylinder) && placement.similar) {
        proxy.axes = proxy.axes / placement.least_scale;
        proxy.half_extents *= placement.least_scale;
    } else {
        proxy.rigid = proxy.rigid && placement.similar && !placement.mirrored && placement.least_scale == T(1);
    }
    return proxy;
}

}  // namespace GRAZE_NAMESPACE::detail
