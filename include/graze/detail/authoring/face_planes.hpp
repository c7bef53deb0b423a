#pragma once

// Finds the flat faces that line the concavities of a piece. A solid that is cut along all of them falls into convex
// parts exactly, as in the auto-partition of a BSP tree.

#include <graze/detail/authoring/mesh_piece.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Scalar W>
struct FacePlane {
    Cut<W> cut;
    W fraction{};  ///< How much of the piece's concave surface lies in the plane.
};

/// The plane through the three points that best span the piece's triangles near `rough`; none if there are none. The
/// plane of one small triangle would stray, by its rounding, from the other end of a long wall.
template <Scalar W>
[[nodiscard]] std::optional<Cut<W>> fitted_plane(const Surface<W>& surface, const Cut<W>& rough) {
    using V = Vec<3, W>;
    const auto is_close = [&](std::uint32_t vertex) {
        return math::abs(rough.height(surface.vertices[vertex])) <= probe_depth<W>;
    };
    Array<V> points(surface.vertices.memory());
    for (const CornerIndices& triangle : surface.triangles) {
        if (std::all_of(triangle.begin(), triangle.end(), is_close)) points.append(surface.corners(triangle));
    }
    if (points.empty()) return std::nullopt;
    const auto highest = [&](auto score) {
        return *std::max_element(points.begin(), points.end(),
                                 [&](const V& p, const V& q) { return score(p) < score(q); });
    };
    const V a = highest([&](const V& point) { return math::max_abs(point - points[0]); });
    const V b = highest([&](const V& point) { return math::max_abs(point - a); });
    const V across = math::cross(math::rescaled(b - a), rough.normal);
    const V c = highest([&](const V& point) { return math::abs(math::dot(point - a, across)); });
    // The points of a narrow strip fix the normal no better than the triangle did.
    if (math::abs(math::dot(c - a, across)) < W(1)) return rough;
    const V normal = math::normalize(triangle_normal(b - a, c - a));
    return Cut<W>{normal, math::dot(normal, a)};
}

/// Up to `count` planes that cut the piece or take a sheet off it, from the largest faces that its probes stand on.
template <Scalar W>
[[nodiscard]] Array<FacePlane<W>> face_planes(const MeshPiece<W>& piece, MeshSolid<W>& solid, std::size_t count) {
    const Array<Probe<W>>& probes = piece.error.probes;
    Array<std::pair<W, std::size_t>> order(probes.memory());
    W total(0);
    for (std::size_t i = 0; i < probes.size(); ++i) {
        if (probes[i].area > W(0)) order.push_back({-probes[i].area, i});
        total += probes[i].area;
    }
    std::sort(order.begin(), order.end());

    // Within about a degree and a half.
    constexpr W parallel = constant<W>(0.9997);
    Array<FacePlane<W>> planes(probes.memory());
    Array<bool> taken(probes.size(), false, probes.memory());
    for (const auto& [key, first] : order) {
        if (taken[first]) continue;
        const Cut<W> rough{probes[first].direction, math::dot(probes[first].direction, probes[first].foot)};
        W area(0);
        for (std::size_t i = 0; i < probes.size(); ++i) {
            if (taken[i] || math::abs(math::dot(probes[i].direction, rough.normal)) < parallel) continue;
            taken[i] = math::abs(rough.height(probes[i].foot)) <= probe_depth<W>;
            if (taken[i]) area += probes[i].area;
        }
        // A face on the boundary of the hull is a neighbor's, unless it is a sheet of this piece.
        const bool is_of_use = piece.is_cut_by(rough, probe_depth<W>) || piece.has_sheet_in(rough, solid);
        if (is_of_use) planes.push_back({rough, area});
        else total -= area;
        if (planes.size() == count) break;
    }
    for (FacePlane<W>& plane : planes) plane.fraction /= math::max(total, plane.fraction);
    // An insertion sort, which is stable and does not allocate.
    const auto is_larger = [](const FacePlane<W>& a, const FacePlane<W>& b) { return a.fraction > b.fraction; };
    for (FacePlane<W>* plane = planes.begin(); plane != planes.end(); ++plane)
        std::rotate(std::upper_bound(planes.begin(), plane, *plane, is_larger), plane, plane + 1);
    return planes;
}

/// Whether these planes hold most of the concave surface, as they do in a building and do not in a scan.
template <Scalar W>
[[nodiscard]] bool is_faceted(const Array<FacePlane<W>>& planes) {
    constexpr W most = constant<W>(0.75);
    W sum(0);
    for (const FacePlane<W>& plane : planes) sum += plane.fraction;
    return sum >= most;
}

}  // namespace GRAZE_NAMESPACE::detail
