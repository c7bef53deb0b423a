#pragma once

// The proxy of any shape: a convex one, or a composite that hands out its convex parts near a box or a path.

#include <cstdint>
#include <graze/core/function_ref.hpp>
#include <graze/detail/bvh/search.hpp>
#include <graze/detail/geometry/adjacency.hpp>
#include <graze/detail/proxy/support.hpp>
#include <graze/detail/simd/lanes.hpp>
#include <graze/math/ray.hpp>
#include <optional>
#include <span>

namespace GRAZE_NAMESPACE {

/// The `part` of a result on a shape that has no parts.
inline constexpr std::uint32_t no_part = UINT32_MAX;

namespace detail {

/// Names a part, and its place in a nested shape.
struct PartLabel {
    std::uint32_t index = no_part;  ///< The caller's own, in the outermost shape.
    std::uint32_t material = 0;
    std::uint32_t key = 0;          ///< Tells apart the pieces that share an index.
    std::uint32_t owner = no_part;  ///< Which shape it is of, where several are searched as one.
    std::uint32_t inner = no_part;  ///< Within a compound: the index in the innermost shape that has parts.

    [[nodiscard]] constexpr bool is_same_part(const PartLabel& other) const {
        return index == other.index && key == other.key && owner == other.owner;
    }
};

/// Scrambles two numbers into one, the same way everywhere.
constexpr std::uint32_t mix_keys(std::uint32_t a, std::uint32_t b) {
    const std::uint64_t product = (std::uint64_t{a} << 32U | b) * 0x9E3779B97F4A7C15U;
    return static_cast<std::uint32_t>((product ^ product >> 29U) * 0xBF58476D1CE4E5B9U >> 32U);
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE ConvexProxy<N, T> as_part(ConvexProxy<N, T> proxy) {
    proxy.is_part = true;
    return proxy;
}

/// A convex piece of a shape. It is valid during the call that hands it out.
template <int N, Scalar T>
struct Part {
    GRAZE_INLINE Part(const ConvexProxy<N, T>& shape, const PartLabel& name = {}, Adjacency neighbors = {})
        : proxy(shape), label(name), adjacency(neighbors) {
        proxy.is_part = true;
    }

    /// A triangle. It is built in place: copying a proxy that was just put together stalls the processor.
    GRAZE_INLINE Part(const std::array<Vec<N, T>, 3>& corners, const PartLabel& name, Adjacency neighbors)
        : proxy(CoreKind::Triangle, corners[0]), label(name), adjacency(neighbors) {
        proxy.is_part = true;
        proxy.axes[0] = corners[1] - corners[0];
        proxy.axes[1] = corners[2] - corners[0];
    }

    /// The same part in another place.
    GRAZE_INLINE Part(const Part& other, const Vec<N, T>& origin, const Mat<N, T>& axes)
        : proxy(other.proxy.kind, origin, axes),
          label(other.label),
          adjacency(other.adjacency),
          one_way(other.one_way),
          one_way_axis(other.one_way_axis) {
        proxy.rigid = other.proxy.rigid;
        proxy.is_part = true;
        proxy.radius = other.proxy.radius;
        proxy.half_extents = other.proxy.half_extents;
        proxy.data = other.proxy.data;
        proxy.ops = other.proxy.ops;
    }

    [[nodiscard]] static Part interior_behind(const Vec<N, T>& point, const Vec<N, T>& normal, const PartLabel& name) {
        Part part(ConvexProxy<N, T>::half_space(point, normal), name);
        part.interior = true;
        return part;
    }

    ConvexProxy<N, T> proxy;
    PartLabel label;
    Adjacency adjacency;

    /// Stands for the inside of a solid, where the search's probe lies: a half-space that ends at the nearest surface.
    bool interior = false;

    /// It only holds up what comes down on it. A character judges that by its own `up`.
    bool one_way = false;

    /// Which way is up for a one-way tile: 1 more than the number of one of the proxy's axes, negated if it is against
    /// that. With 0, contacts and casts take the part as solid.
    std::int8_t one_way_axis = 0;
};

/// Returns the search's new limit.
template <int N, Scalar T>
using PartVisitor = FunctionRef<T(const Part<N, T>&)>;

template <int N, Scalar T>
struct PartSearch : Search<N, T> {
    /// A point of the other shape. A solid that holds it hands out its interior too.
    std::optional<Vec<N, T>> probe{};
    TightBounds<N, T> tight{};
};

template <int N, Scalar T>
struct PartHit {
    T t{};
    Vec<N, T> normal{};
    bool back_face = false;
    std::uint32_t part = 0;
    std::uint32_t material = 0;
};

template <int N, Scalar T>
using PacketHits = std::array<std::optional<PartHit<N, T>>, lane_count>;

/// What became of eight rays that were offered as a packet.
enum class Packing : std::uint8_t {
    Declined,   ///< They have not been cast.
    Scattered,  ///< They would have been quicker alone.
    Close,
};

/// A shape that is made of convex parts. All of it is in the shape's own frame.
template <int N, Scalar T>
struct CompositeOps {
    Aabb<N, T> (*bounds)(const void* shape) = nullptr;
    void (*search)(const void* shape, const PartSearch<N, T>& search, PartVisitor<N, T> visit) = nullptr;
    Moments<N, T> (*moments)(const void* shape) = nullptr;  ///< Absent for an open surface.

    /// Whether the shape closes round the point. Absent if it holds only the points of its parts.
    bool (*encloses)(const void* shape, const Vec<N, T>& point) = nullptr;

    /// Whether the point is inside a closed mesh that is no room, which is a mesh whose triangles all face inwards.
    bool (*buries)(const void* shape, const Vec<N, T>& point) = nullptr;

    bool encloses_exactly = false;  ///< `encloses` is the whole answer to `contains`.
    bool flags_every_face = false;  ///< Its parts are boxes in a grid, whose flags name all the faces that are covered.
    bool is_tile_grid = false;      ///< Its parts are the tiles of one solid, with or without shapes.
    bool has_children = false;      ///< Its parts are shapes in their own right, and not pieces of one surface.
    bool can_rise = false;          ///< It is ground that an edit may raise over what stands on it.

    /// Faster than asking each part. Optional.
    std::optional<PartHit<N, T>> (*raycast)(const void* shape, const Ray<N, T>& ray) = nullptr;

    /// The same for eight finite rays. Optional.
    Packing (*raycast_packet)(const void* shape, std::span<const Ray<N, T>, lane_count> rays,
                              PacketHits<N, T>& hits) = nullptr;

    /// For a shape that no builder has checked.
    std::optional<ShapeError> (*find_shape_error)(const void* shape) = nullptr;

    /// A hash of its content, in constant time. Without it, the parts are hashed one by one.
    std::uint64_t (*checksum)(const void* shape) = nullptr;

    /// For a shape whose bounds change with its edits: bounds with room to spare, which seldom do. A broadphase holds
    /// these, since new bounds there have every pair of the collider tested again.
    Aabb<N, T> (*envelope)(const void* shape) = nullptr;

    /// For a shape whose parts can be moved. Null if there is no such part.
    const Pose<N, T>* (*part_pose)(const void* shape, std::uint32_t part) = nullptr;

    /// For code that reads the data of these two. The address of their table differs between shared libraries.
    bool is_polygon = false;
    bool is_compound = false;
};

/// A shape of parts under a placement, each part then grown by `radius`.
template <int N, Scalar T>
struct CompositeProxy {
    const void* shape = nullptr;
    const CompositeOps<N, T>* ops = nullptr;
    std::optional<Placement<N, T>> placement{};
    T radius{};
    int depth = 1;       ///< How many composites are nested here.
    bool solid = false;  ///< It may hand out an interior part.
};

/// The plane of a surface that has just held a body.
template <int N, Scalar T>
struct Foothold {
    Vec<N, T> point{};
    Vec<N, T> normal{};  ///< Out of the surface.
    T drift{};           ///< The surface may have moved this far since.
};

/// The deepest manifolds come first, and a body seldom has more.
template <int N, Scalar T>
using Footholds = InlineVector<Foothold<N, T>, 8>;

/// Any shape, as the queries see it. It borrows from the shape that it was made from.
template <int N, Scalar T>
struct ShapeProxy {
    ShapeProxy(const ConvexProxy<N, T>& proxy) : convex(proxy) {}
    ShapeProxy(const CompositeProxy<N, T>& proxy) : composite(proxy) {}

    [[nodiscard]] bool is_convex() const { return composite.ops == nullptr; }
    [[nodiscard]] T radius() const { return is_convex() ? convex.radius : composite.radius; }

    ConvexProxy<N, T> convex{};
    CompositeProxy<N, T> composite{};

    /// Of a solver's body, for one-way tiles. Moving the proxy drops them.
    const Footholds<N, T>* footholds = nullptr;
};

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY bool can_follow(const ShapeProxy<N, T>& proxy, const Placement<N, T>& placement) {
    return proxy.is_convex() ? can_follow(proxy.convex, placement)
                             : placement.similar || proxy.composite.radius == T(0);
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY ShapeProxy<N, T> moved(const ShapeProxy<N, T>& proxy, const Placement<N, T>& placement) {
    if (proxy.is_convex()) return moved(proxy.convex, placement);
    CompositeProxy<N, T> result = proxy.composite;
    result.placement = result.placement ? placement * *result.placement : placement;
    result.radius *= placement.least_scale;
    return result;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY ShapeProxy<N, T> moved(const ShapeProxy<N, T>& proxy, const Pose<N, T>& pose) {
    if (proxy.is_convex()) return moved(proxy.convex, pose);
    // A level seldom has a pose, and then its parts need no moving.
    return pose == Pose<N, T>{} ? proxy : moved(proxy, Placement<N, T>::of(pose));
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE ConvexProxy<N, T> grown(ConvexProxy<N, T> proxy, T radius) {
    proxy.radius += radius;
    return proxy;
}

template <int N, Scalar T>
[[nodiscard]] ShapeProxy<N, T> grown(ShapeProxy<N, T> proxy, T radius) {
    (proxy.is_convex() ? proxy.convex.radius : proxy.composite.radius) += radius;
    return proxy;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Aabb<N, T> bounds_of(const ShapeProxy<N, T>& proxy) {
    if (proxy.is_convex()) return bounds_of(proxy.convex);
    const CompositeProxy<N, T>& composite = proxy.composite;
    const Aabb<N, T> local = composite.ops->bounds(composite.shape);
    return (composite.placement ? composite.placement->to_world(local) : local).padded(composite.radius);
}

/// Holds its bounds, and most of those that edits will give it.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Aabb<N, T> envelope_of(const ShapeProxy<N, T>& proxy) {
    const CompositeProxy<N, T>& composite = proxy.composite;
    if (proxy.is_convex() || composite.ops->envelope == nullptr) return bounds_of(proxy);
    const Aabb<N, T> local = composite.ops->envelope(composite.shape);
    return (composite.placement ? composite.placement->to_world(local) : local).padded(composite.radius);
}

}  // namespace detail
}  // namespace GRAZE_NAMESPACE
