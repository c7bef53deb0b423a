#pragma once

// Removes the triangles that have solid on both sides, which would spoil an inside test by ray parity.
//
// The triangles divide space into regions. Around each edge they are sorted by angle, and two that follow each other
// face the same region. The signed volume of a region's boundary then tells whether it is enclosed.
//
//     +-----+-----+
//     |  A  w  B  |     The wall w lies between the enclosed regions A and B.
//     +-----+-----+

#include <graze/detail/authoring/surface.hpp>
#include <tuple>

namespace GRAZE_NAMESPACE::detail {

/// For each side of each triangle, a number that it shares with the sides that face the same region. Side `2 * i` is
/// the one from which triangle `i` runs counterclockwise, and `2 * i + 1` the other.
template <Scalar W>
[[nodiscard]] Array<std::uint32_t> find_regions(const Surface<W>& surface) {
    // One of the triangles round an edge, and its side that faces the next.
    struct RadialEntry {
        std::array<std::uint32_t, 2> edge;
        W angle;
        std::uint32_t side;
    };
    std::pmr::memory_resource* memory = surface.vertices.memory();
    Array<RadialEntry> entries(memory);
    for (std::uint32_t index = 0; index < surface.triangles.size(); ++index) {
        const CornerIndices& corners = surface.triangles[index];
        for (std::size_t i = 0; i < 3; ++i) {
            const auto [low, high] = std::minmax(corners[i], corners[(i + 1) % 3]);
            const Vec<3, W> axis = math::normalize(surface.vertices[high] - surface.vertices[low]);
            const Vec<3, W> across = math::normalize(math::perpendicular(axis));
            const Vec<3, W> apex = surface.vertices[corners[(i + 2) % 3]] - surface.vertices[low];
            const W angle = math::atan2(math::dot(apex, math::cross(axis, across)), math::dot(apex, across));
            entries.push_back({{low, high}, angle, 2 * index + (low == corners[i] ? 0U : 1U)});
        }
    }
    std::sort(entries.begin(), entries.end(), [](const RadialEntry& a, const RadialEntry& b) {
        return std::tie(a.edge, a.angle, a.side) < std::tie(b.edge, b.angle, b.side);
    });

    Array<CornerIndices> links(memory);
    for (std::size_t i = 0, first = 0; i < entries.size(); ++i) {
        if (entries[i].edge != entries[first].edge) first = i;
        const bool is_last = i + 1 == entries.size() || entries[i + 1].edge != entries[i].edge;
        const std::uint32_t facing = entries[is_last ? first : i + 1].side ^ 1U;
        links.push_back({entries[i].side, facing, facing});
    }
    return connected_components(links, 2 * surface.triangles.size());
}

/// The triangles of a surface in a work frame, less the walls between closed regions, as where two blocks share a face.
template <Scalar W>
[[nodiscard]] Array<CornerIndices> without_inner_walls(const Surface<W>& surface) {
    const Array<std::uint32_t> regions = find_regions(surface);
    // Positive for a closed region, negative for the space round a solid, and zero where a leak joins the two.
    Array<W> volumes(regions.size(), W(0), regions.memory());
    for (std::size_t i = 0; i < surface.triangles.size(); ++i) {
        const auto [a, b, c] = surface.corners(surface.triangles[i]);
        // Proportional to the volume of the tetrahedron with the origin. The division keeps it in the range of `Fixed`.
        const W cone = math::dot(a / work_width<W>, math::cross(b - a, c - a));
        volumes[regions[2 * i]] -= cone;
        volumes[regions[2 * i + 1]] += cone;
    }
    Array<CornerIndices> outer(regions.memory());
    for (std::size_t i = 0; i < surface.triangles.size(); ++i) {
        const auto [smaller, larger] = std::minmax(volumes[regions[2 * i]], volumes[regions[2 * i + 1]]);
        const bool is_inner = smaller > -work_slack<W> && larger > work_slack<W> * W(2);
        if (!is_inner) outer.push_back(surface.triangles[i]);
    }
    return outer;
}

}  // namespace GRAZE_NAMESPACE::detail
