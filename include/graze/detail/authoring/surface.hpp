#pragma once

// An indexed triangle mesh for the authoring tools, with welding and hole filling.

#include <array>
#include <graze/detail/authoring/work_frame.hpp>
#include <graze/detail/builders/hull_builder.hpp>
#include <graze/detail/builders/point_order.hpp>
#include <graze/detail/math/predicates.hpp>
#include <graze/detail/shapes/mesh_data.hpp>

namespace GRAZE_NAMESPACE::detail {

using CornerIndices = std::array<std::uint32_t, 3>;

template <Scalar T>
struct Surface {
    explicit Surface(std::pmr::memory_resource* memory) : vertices(memory), triangles(memory) {}

    Array<Vec<3, T>> vertices;
    Array<CornerIndices> triangles;

    [[nodiscard]] TriangleCorners<T> corners(const CornerIndices& triangle) const {
        return {vertices[triangle[0]], vertices[triangle[1]], vertices[triangle[2]]};
    }

    [[nodiscard]] T area(const CornerIndices& triangle) const {
        const auto [a, b, c] = corners(triangle);
        return math::length(math::cross(b - a, c - a)) * half<T>;
    }
};

/// `v` with its axes cycled so that `axis` comes last.
template <Vector3 V>
[[nodiscard]] V with_last(const V& v, int axis) {
    return {at(v, (axis + 1) % 3), at(v, (axis + 2) % 3), at(v, axis)};
}

/// Each triangle that has area, once and welded, in a canonical form that does not depend on the mesh's order or
/// windings.
template <Scalar T>
[[nodiscard]] Surface<T> welded_surface(const MeshData<T>& mesh, std::pmr::memory_resource* memory) {
    using V = Vec<3, T>;
    Array<V> soup(memory);
    mesh.search({.box = mesh.bounds}, [&](const MeshTriangle<T>& triangle) {
        const V& a = triangle.corners[0];
        const V& b = triangle.corners[1];
        const V& c = triangle.corners[2];
        // A triangle has area exactly if one of its three projections has.
        const auto shows_along = [&](int axis) {
            const auto flat = [axis](const V& v) { return Vec<2, T>(with_last(v, axis)); };
            return orientation(flat(a), flat(b), flat(c)) != 0;
        };
        if (shows_along(0) || shows_along(1) || shows_along(2)) soup.append(std::array{a, b, c});
        return T(0);
    });

    Surface<T> surface(memory);
    surface.vertices = soup;
    sort_distinct(surface.vertices);
    const auto index = [&](const V& point) { return place_of(surface.vertices, point); };
    for (std::size_t i = 0; i < soup.size(); i += 3) {
        CornerIndices& triangle = surface.triangles.push_back({index(soup[i]), index(soup[i + 1]), index(soup[i + 2])});
        std::sort(triangle.begin(), triangle.end());
    }
    sort_distinct(surface.triangles, std::less<>{});
    return surface;
}

/// For each vertex, the lowest one that `links` connect it to.
inline Array<std::uint32_t> connected_components(const Array<CornerIndices>& links, std::size_t vertex_count) {
    Array<std::uint32_t> parents = indices_below(vertex_count, links.memory());
    // Union-find, with path halving.
    const auto root = [&](std::uint32_t vertex) {
        while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
        return vertex;
    };
    for (const auto& [a, b, c] : links) {
        const CornerIndices roots{root(a), root(b), root(c)};
        for (const std::uint32_t each : roots) parents[each] = *std::min_element(roots.begin(), roots.end());
    }
    // A parent has a lower index than its child, so one pass upwards reaches every root.
    for (std::uint32_t& parent : parents) parent = parents[parent];
    return parents;
}

/// The edges that have one triangle, each with its second end repeated. Corners must be in ascending order.
inline Array<CornerIndices> boundary_edges(const Array<CornerIndices>& triangles) {
    Array<CornerIndices> edges(triangles.memory());
    for (const auto& [a, b, c] : triangles)
        edges.append(std::array<CornerIndices, 3>{{{a, b, b}, {b, c, c}, {a, c, c}}});
    std::sort(edges.begin(), edges.end(), std::less<>{});
    Array<CornerIndices> boundary(triangles.memory());
    for (std::size_t i = 0; i < edges.size(); ++i) {
        if ((i == 0 || edges[i - 1] != edges[i]) && (i + 1 == edges.size() || edges[i + 1] != edges[i])) {
            boundary.push_back(edges[i]);
        }
    }
    return boundary;
}

/// Closes each hole of a welded surface with a fan about the mean of its boundary.
template <Scalar W>
void close_holes(Surface<W>& surface) {
    std::pmr::memory_resource* memory = surface.vertices.memory();
    const std::size_t count = surface.vertices.size();
    Surface<W> caps(memory);
    caps.triangles = boundary_edges(surface.triangles);
    const Array<std::uint32_t> holes = connected_components(caps.triangles, count);
    Array<std::uint32_t> ends(count, 0, memory);
    for (const CornerIndices& edge : caps.triangles) ends[holes[edge[0]]] += 2;
    caps.vertices = surface.vertices;
    caps.vertices.resize(2 * count, Vec<3, W>(W(0)));
    for (auto& [a, b, center] : caps.triangles) {
        center = static_cast<std::uint32_t>(count) + holes[a];
        caps.vertices[center] += (caps.vertices[a] + caps.vertices[b]) / W(ends[holes[a]]);
    }

    const Array<std::uint32_t> shells = connected_components(surface.triangles, count);
    // A connected shell whose caps would add more than this to its area is no solid but a sheet, such as terrain, and
    // stays open.
    constexpr W max_cap_fraction = constant<W>(0.4);
    Array<W> area_budget(count, W(0), memory);
    for (const CornerIndices& face : surface.triangles)
        area_budget[shells[face[0]]] += surface.area(face) * max_cap_fraction;
    for (const CornerIndices& cap : caps.triangles) area_budget[shells[cap[0]]] -= caps.area(cap);
    for (const auto& [a, b, center] : caps.triangles) {
        if (area_budget[shells[a]] < W(0)) continue;
        surface.triangles.push_back({a, b, static_cast<std::uint32_t>(surface.vertices.size())});
        surface.vertices.push_back(caps.vertices[center]);
    }
}

}  // namespace GRAZE_NAMESPACE::detail
