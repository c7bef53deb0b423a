#pragma once

// A space that is glued to itself, along the seam of a wrapped world or between the two openings of a portal.
//
// A world stores each collider once, at a pose in real space. Whatever looks round from some place sees the space
// unfolded: it gets sightings of colliders, each with the frame that takes the collider to where it appears. Contacts,
// the solver and the character mover know seams and portals only through this.
//
//        real space                       as a sees it
//     |b]        [a]|                  |b]        [a]|b]       |: a seam, or the two openings of a portal

#include <graze/core/inline_vector.hpp>
#include <graze/detail/proxy/parts.hpp>
#include <graze/detail/world/collider_table.hpp>
#include <graze/detail/world/frames.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A point of a bounded shape near its middle. It lies in the shape, so it can only get behind a wall through an
/// opening; the center of the bounds of a wedge or a table can do so anywhere.
template <int N, Scalar T>
[[nodiscard]] Vec<N, T> middle_of(const ShapeProxy<N, T>& shape) {
    if (shape.is_convex()) return shape.convex.origin + core_center(shape.convex);
    const Aabb<N, T> box = bounds_of(shape);
    const Vec<N, T> center = box.center();
    if (encloses(shape, center)) return center;
    Vec<N, T> best = center;
    T least = math::length(box.max - box.min);
    search_parts(shape, nearest(Aabb<N, T>{center, center}, least), [&](const Part<N, T>& part) {
        const Vec<N, T> point = part.proxy.origin + core_center(part.proxy);
        if (!part.interior && math::distance(point, center) < least) {
            least = math::distance(point, center);
            best = point;
        }
        return least;
    });
    return best;
}
GRAZE_ENTRY_POINT(middle_of);

/// Only what is in front of this plane is there.
template <int N, Scalar T>
struct CutPlane {
    Vec<N, T> point{};  ///< In the middle of an opening.
    Vec<N, T> normal{};
    T least{};  ///< What reaches no further in front than this is the wall that the opening lies on.
    T reach{};  ///< Nothing matters that is further than this from `point`.

    [[nodiscard]] GRAZE_INLINE T height_of(const Vec<N, T>& other) const { return math::dot(other - point, normal); }
};

/// A thin wall with a hole, which stands for the wall that an opening lies on. Its front is in the opening's plane.
template <int N, Scalar T>
struct Rim {
    Pose<N, T> pose{};
    Vec<N, T> inner{};  ///< Half the size of the hole; on the last axis, half the thickness.
    T outer{};          ///< Half the size of the wall.
};

/// Which of two colliders that see each other has the better view of their contact.
enum class BetterView : std::uint8_t { Either, Own, Sighted };

/// One appearance of a collider. All of it is in the observer's space.
template <int N, Scalar T>
struct Sighting {
    std::uint32_t index = 0;
    Pose<N, T> frame{};  ///< From the collider's pose to where it appears.
    InlineVector<CutPlane<N, T>, 2> cuts{};
    std::optional<Rim<N, T>> rim{};  ///< Stands for the collider's own shape.
    bool is_hidden = false;          ///< The observer is wholly behind the opening that the collider stands in.
    BetterView better_view = BetterView::Either;

    [[nodiscard]] GRAZE_INLINE bool is_whole() const { return cuts.empty() && !rim && !is_hidden; }

    /// Whether a world without seams or portals would show the same.
    [[nodiscard]] GRAZE_INLINE bool is_plain() const { return is_whole() && frame == Pose<N, T>{}; }
};

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Sighting<N, T> carried(const Pose<N, T>& frame, Sighting<N, T> sighting) {
    sighting.frame = carried(frame, sighting.frame);
    for (CutPlane<N, T>& cut : sighting.cuts)
        cut = {frame.to_world(cut.point), frame.rotation * cut.normal, cut.least, cut.reach};
    if (sighting.rim) sighting.rim->pose = carried(frame, sighting.rim->pose);
    return sighting;
}

/// A shape that looks round. What it sees depends on the opening that it is in, or is about to enter.
template <int N, Scalar T>
struct Observer {
    ShapeProxy<N, T> shape = ConvexProxy<N, T>{};  ///< In its own frame.
    Pose<N, T> pose{};
    Vec<N, T> travel{};
    T margin{};                ///< It is in an opening from this gap on.
    T slack{};                 ///< Colliders may be this far from where the world has them.
    bool may_enter = false;    ///< If not, no opening is there for it, and it meets the walls.
    bool is_free = true;       ///< It is a body or a query, and so cannot be the floor or the wall of an opening.
    bool skips_plain = false;  ///< Sightings that are plain may be left out.
};

/// Hands out the colliders that a search finds in real space.
template <int N, Scalar T>
using ColliderFinder = FunctionRef<void(const Search<N, T>&, FunctionRef<void(std::uint32_t)>)>;

template <int N, Scalar T>
using SightingVisitor = FunctionRef<void(const Sighting<N, T>&)>;

/// What a look round is given.
template <int N, Scalar T>
struct Look {
    const ColliderTable<N, T>& colliders;
    const Observer<N, T>& observer;
    Search<N, T> search;  ///< In the observer's space.
    ColliderFinder<N, T> find;
    SightingVisitor<N, T> visit;
};

template <int N, Scalar T>
struct GluingOps {
    using V = Vec<N, T>;

    void (*look)(const void* space, const Look<N, T>& look) = nullptr;

    /// The frame that brings the end of a straight path back into real space. The path starts there.
    Pose<N, T> (*fold)(const void* space, const V& from, const V& to) = nullptr;

    /// The frame that takes `point` to where it appears nearest to `eye`.
    Pose<N, T> (*nearest)(const void* space, const V& point, const V& eye) = nullptr;

    /// Null for a space that looks the same to every observer. Else as `fold`, for an observer that has moved by
    /// `shift` among what it saw, along any path.
    Pose<N, T> (*passage)(const void* space, const Observer<N, T>& observer, const V& shift) = nullptr;
};

/// The seams or portals of a world, borrowed. It is null for a plain world.
template <int N, Scalar T>
struct Gluing {
    using V = Vec<N, T>;

    const void* space = nullptr;
    const GluingOps<N, T>* ops = nullptr;

    GRAZE_INLINE explicit operator bool() const { return ops != nullptr; }
    [[nodiscard]] GRAZE_INLINE bool has_openings() const { return ops != nullptr && ops->passage != nullptr; }

    GRAZE_INLINE void look(const Look<N, T>& request) const { ops->look(space, request); }
    [[nodiscard]] GRAZE_INLINE Pose<N, T> fold(const V& from, const V& to) const { return ops->fold(space, from, to); }

    [[nodiscard]] GRAZE_INLINE Pose<N, T> nearest(const V& point, const V& eye) const {
        return ops != nullptr ? ops->nearest(space, point, eye) : Pose<N, T>{};
    }

    /// The point of a shape whose crossing takes it to the other side: its origin at a seam, and its middle at a
    /// portal.
    [[nodiscard]] GRAZE_OWN_COPY V anchor(const AnyShape<N, T>& shape, const Pose<N, T>& pose) const {
        if (!has_openings()) return pose.position;
        const ShapeProxy<N, T> proxy = proxy_of(shape);
        return is_bounded(bounds_of(proxy)) ? pose.to_world(middle_of(proxy)) : pose.position;
    }

    /// The frame that takes a collider to where the center of its bounds appears nearest to `eye`.
    [[nodiscard]] GRAZE_OWN_COPY Pose<N, T> nearest(const ShapeProxy<N, T>& placed, const V& eye) const {
        if (ops == nullptr) return {};
        const Aabb<N, T> box = bounds_of(placed);
        return is_bounded(box) && !box.encloses({eye, eye}) ? nearest(box.center(), eye) : Pose<N, T>{};
    }
};

}  // namespace GRAZE_NAMESPACE::detail
