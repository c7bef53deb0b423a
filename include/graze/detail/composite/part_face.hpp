#pragma once

// The face of a part that a shape is pushed out through, when the part's own shortest way out is an internal edge.

#include <graze/detail/composite/exposure.hpp>
#include <graze/detail/convex/manifold/face_clip.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A face, relative to its part's origin, and what lies beyond each edge. In 3D edge i starts at corner i; in 2D it is
/// corner i.
template <int N, Scalar T>
struct PartFace : Face<N, T> {
    Vec<N, T> up{};  ///< The normal or its opposite, about which the corners run counterclockwise.
    std::uint32_t flat_edges = 0;
    std::uint32_t concave_edges = 0;  ///< Or flat: no contact can have the normal of such an edge.
    bool is_back = false;
    bool is_only_side = false;  ///< Of a facet: nothing may be pushed to its other side.

    [[nodiscard]] bool is_flat(std::size_t edge) const { return (flat_edges >> edge & 1U) != 0; }
    [[nodiscard]] bool may_be_convex(std::size_t edge) const {
        return ((flat_edges | concave_edges) >> edge & 1U) == 0;
    }

    [[nodiscard]] const FaceCorner<N, T>& end_of(std::size_t edge) const {
        return this->corners[N == 2 ? edge : edge + 1 == this->corners.size() ? 0 : edge + 1];
    }
};

/// Fills an empty face with the front or the back of a facet.
template <int N, Scalar T>
GRAZE_INLINE void find_facet_face(const Part<N, T>& facet, const VecArg<N, T>& front, bool is_back,
                                  PartFace<N, T>& face) {
    face.corners.push_back({Vec<N, T>{}, 0});
    face.corners.push_back({facet.proxy.axes[0], 1});
    if constexpr (N == 3) face.corners.push_back({facet.proxy.axes[1], 2});
    face.normal = is_back ? -front : front;
    face.up = front;
    face.is_back = is_back;
    for (std::size_t edge = 0; edge < N; ++edge) {
        const EdgeKind kind = facet.adjacency.edge(edge);
        face.flat_edges |= std::uint32_t{kind == EdgeKind::Flat} << edge;
        face.concave_edges |= std::uint32_t{kind == (is_back ? EdgeKind::ConvexFold : EdgeKind::ConcaveFold)} << edge;
    }
}

/// Replaces `face` by that of a solid part which looks most nearly along `direction`. False if it is round there.
template <int N, Scalar T>
bool find_solid_face(const Part<N, T>& part, const VecArg<N, T>& direction, PartFace<N, T>& face) {
    face.corners.clear();
    face.normal = {};
    face.concave_edges = 0;
    find_face(part.proxy, direction, face);
    if (face.corners.size() < N || face.normal == Vec<N, T>{}) return false;
    if constexpr (N == 3) face.up = face.normal * winding_of<T>(face, face.normal);
    face.is_back = is_facet(part.proxy) && math::dot(front_normal(part.proxy), face.normal) < T(0);
    if (part.proxy.kind != CoreKind::Box || part.adjacency.bits == 0) return true;
    // The id of a box's corner has a bit for each axis on whose high side it lies.
    for (std::size_t edge = 0; edge < face.corners.size(); ++edge) {
        const std::uint32_t from = face.corners[edge].id;
        for (int axis = 0; axis < N; ++axis) {
            const std::uint32_t bit = 1U << static_cast<unsigned>(axis);
            if (((from ^ face.end_of(edge).id) & bit) == 0 && part.adjacency.is_covered(axis, (from & bit) != 0))
                face.concave_edges |= 1U << edge;
        }
    }
    return true;
}

/// The point on the edges of a face that is nearest to `point`, both relative to the part's origin.
template <int N, Scalar T>
[[nodiscard]] Vec<N, T> nearest_on_edges(const PartFace<N, T>& face, const VecArg<N, T>& point) {
    const auto& corners = face.corners;
    Vec<N, T> nearest = corners[0].position;
    for (std::size_t to = 0, from = corners.size() - 1; to < corners.size(); from = to++) {
        const Vec<N, T> edge = corners[to].position - corners[from].position;
        const Vec<N, T> direction = math::normalize(edge);
        const T along = math::dot(point - corners[from].position, direction);
        const Vec<N, T> foot =
            corners[from].position + direction * math::clamp(along, T(0), math::dot(edge, direction));
        if (length_key(foot - point) < length_key(nearest - point)) nearest = foot;
    }
    return nearest;
}

template <int N, Scalar T>
[[nodiscard]] Vec<N, T> nearest_on_face(const PartFace<N, T>& face, const VecArg<N, T>& point) {
    if (N == 2 || !is_over_face<N, T>(face, point, T(0))) return nearest_on_edges(face, point);
    return point - face.normal * math::dot(point - face.corners[0].position, face.normal);
}

/// Finds the face of a solid part through which the rider gets out soonest, of those that no neighbor covers.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE bool find_exposed_face(const ShapeProxy<N, T>& whole, const Part<N, T>& part,
                                                    const Rider<N, T>& rider, T tolerance, PartFace<N, T>& face) {
    struct Candidate {
        Vec<N, T> normal;
        T depth;
    };
    // Each costs a search of the whole. A part with more faces covered than this is left to its neighbors.
    constexpr std::size_t max_tries = 12;
    InlineVector<Candidate, max_tries + 1> sorted;
    const ConvexProxy<N, T>& proxy = part.proxy;
    const ConvexProxy<N, T>& other = rider.proxy;
    const Vec<N, T> offset = other.origin - proxy.origin;
    const Vec<N, T> center = offset + core_center(other);
    for_each_face_normal(proxy, center - core_center(proxy), [&](const Vec<N, T>& normal) {
        if (!may_lead_out(part, normal)) return;
        sorted.push_back(
            {normal, math::dot(core_support(proxy, normal) - offset - core_support(other, -normal), normal)});
        for (std::size_t i = sorted.size() - 1; i > 0 && sorted[i].depth < sorted[i - 1].depth; --i)
            std::swap(sorted[i], sorted[i - 1]);
        if (sorted.full()) sorted.pop_back();
    });
    for (const Candidate& candidate : sorted) {
        if (!find_solid_face(part, candidate.normal, face)) continue;
        // A wall may stand on the face. Beneath the other's center, it is least likely to.
        const Vec<N, T> point = proxy.origin + (nearest_on_face(face, center) + face.normal * proxy.radius);
        if (exposure_of(whole, part, point, face.normal, tolerance, &rider) != Exposure::Buried) return true;
    }
    return false;
}

}  // namespace GRAZE_NAMESPACE::detail
