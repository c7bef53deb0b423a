#pragma once

// The part of a mesh's solid that lies in a convex cell, and how to cut it in two. Its hull is that of the triangles
// clipped to the cell, and of those corners of the cell that are inside the solid; so the hulls cover the whole solid.

#include <graze/core/inline_vector.hpp>
#include <graze/detail/authoring/hull_error.hpp>
#include <graze/detail/core/memory.hpp>
#include <vector>

namespace GRAZE_NAMESPACE::detail {

template <Scalar W>
struct MeshPiece {
    using V = Vec<3, W>;

    Surface<W> surface;
    Polytope<3, W> cell;
    Polytope<3, W> hull;
    Polytope<3, W> outline;
    HullError<W> error;     ///< Of the outline.
    Array<Gap<W>> gaps;     ///< Within the outline.
    W excess{};             ///< The volume that they stand for.
    bool is_final = false;  ///< Too thin to cut.

    [[nodiscard]] static MeshPiece whole(const Surface<W>& surface, MeshSolid<W>& solid, ErrorGauge<W>& gauge) {
        // The first cell is a cube just larger than the work frame, so none of its corners is inside the solid.
        Array<V> corners(solid.memory());
        for (int i = 0; i < 8; ++i)
            corners.push_back((V(W(i & 1), W(i >> 1 & 1), W(i >> 2)) - half<W>)*(work_width<W> + W(2)));
        return make(surface, corners, Array<V>(solid.memory()), solid.gaps(), gauge);
    }

    /// Whether more than `thickness` of the hull lies on each side of the plane.
    [[nodiscard]] bool is_cut_by(const Cut<W>& cut, W thickness) const {
        const AxisInterval<W> projection = project_onto<3, W>(hull.vertices, cut.normal);
        return math::min(cut.offset - projection.low, projection.high - cut.offset) > thickness;
    }

    /// Whether a triangle lies in the plane with no solid on either side, in a piece that is more than that sheet.
    [[nodiscard]] bool has_sheet_in(const Cut<W>& cut, MeshSolid<W>& solid) const {
        const auto is_sheet = [&](const CornerIndices& triangle) { return side_of(triangle, cut, solid) == 0; };
        return outline.rank == 3 && std::any_of(surface.triangles.begin(), surface.triangles.end(), is_sheet);
    }

    /// Those corners of a part of the cell at which that part is solid.
    [[nodiscard]] Array<V> inner_corners(const Array<V>& corners, MeshSolid<W>& solid) const {
        Array<V> inner(gaps.memory());
        for (const V& corner : corners) {
            if (!is_beside_hull(corner)) continue;
            // On the surface, what counts is whether the solid lies towards the cell.
            const bool is_on_surface = solid.nearest(corner, work_slack<W> * W(2)).has_value();
            if (solid.holds(is_on_surface ? corner + inward_at(corner, corners) * probe_depth<W> : corner))
                inner.push_back(corner);
        }
        return inner;
    }

    /// Appends what is below `cut`, what is above, and any sheet that lies in it with no solid on either side.
    void split(const Cut<W>& cut, MeshSolid<W>& solid, ErrorGauge<W>& gauge, ResourceVector<MeshPiece>& pieces) const {
        Array<int> sides(surface.triangles.size(), 0, gaps.memory());
        for (std::size_t i = 0; i < sides.size(); ++i) sides[i] = side_of(surface.triangles[i], cut, solid);
        for (const int side : {-1, 1, 0}) {
            const Cut<W> plane = side > 0 ? cut.flipped() : cut;
            Surface<W> part = clipped(
                plane, [&](std::size_t i) { return sides[i] == side || (side != 0 && sides[i] == not_in_plane); });
            Array<V> corners = corners_below(cell, plane);
            Array<V> inner = side != 0 ? inner_corners(corners, solid) : Array<V>(gaps.memory());
            if (part.vertices.empty() && inner.empty()) continue;
            if (side == 0 || corners.empty()) corners = part.vertices;
            pieces.push_back(make(std::move(part), corners, std::move(inner), gaps, gauge));
        }
    }

private:
    static constexpr int not_in_plane = 2;

    /// `surface` and `inner_corners` must not both be empty.
    [[nodiscard]] static MeshPiece make(Surface<W> surface, const Array<V>& cell_corners, Array<V> inner_corners,
                                        std::span<const Gap<W>> gaps, ErrorGauge<W>& gauge) {
        std::pmr::memory_resource* memory = cell_corners.memory();
        inner_corners.append(surface.vertices);
        Polytope<3, W> hull = build_polytope<3, W>(inner_corners, memory);
        Polytope<3, W> outline = outline_of(hull);
        HullError<W> error = gauge.estimate(outline);
        MeshPiece piece{std::move(surface), build_polytope<3, W>(cell_corners, memory),
                        std::move(hull),    std::move(outline),
                        std::move(error),   Array<Gap<W>>(memory)};
        if (piece.outline.rank == 3) piece.add_gaps(gaps);
        return piece;
    }

    /// For a triangle that lies in the plane, -1 if the solid is below it, 1 if above, and 0 for a sheet. Another shell
    /// may lie against a part of it, so the side that is solid at more points wins.
    [[nodiscard]] int side_of(const CornerIndices& triangle, const Cut<W>& cut, MeshSolid<W>& solid) const {
        const TriangleCorners<W> corners = surface.corners(triangle);
        if (!cut.holds(corners)) return not_in_plane;
        const V centroid = (corners[0] + corners[1] + corners[2]) / W(3);
        const V lift = cut.normal * probe_depth<W>;
        const bool is_solid_below = solid.holds(centroid - lift);
        if (is_solid_below != solid.holds(centroid + lift)) return is_solid_below ? -1 : 1;
        if (!is_solid_below) return 0;
        int votes = 0;
        for (const V& corner : corners) {
            const V point = math::lerp(corner, centroid, constant<W>(1.0 / 64));
            votes += int{solid.holds(point + lift)} - int{solid.holds(point - lift)};
        }
        return votes > 0 ? 1 : -1;
    }

    /// A corner that is dropped leaves a void, and each cut may move a face by the slack, so the margin is wide. The
    /// test only spares work, and keeps a leaky mesh from growing to the corners of its cells.
    [[nodiscard]] bool is_beside_hull(const V& point) const {
        constexpr W margin = constant<W>(0.25);
        if (!hull.bounds.padded(margin).encloses({point, point})) return false;
        for (std::size_t face = 0; face < hull.face_count; ++face) {
            if (math::dot(hull.normal(face), point) > hull.offsets[face] + margin) return false;
        }
        return true;
    }

    /// A unit direction from a corner into its cell. The mean of the corner's edges leaves every face at a good angle,
    /// where the direction to the center of a slab would graze one.
    [[nodiscard]] static V inward_at(const V& corner, const Array<V>& corners) {
        const Polytope<3, W> part = build_polytope<3, W>(corners, corners.memory());
        V sum(W(0));
        for (const PolytopeEdge& edge : part.edges) {
            const V& a = part.vertices[edge.from];
            const V& b = part.vertices[edge.to];
            if (a == corner || b == corner) sum += math::normalize(a == corner ? b - a : a - b);
        }
        return math::normalize(sum == V(W(0)) ? part.moments.center - corner : sum);
    }

    /// Adds what lies within the outline of each gap.
    void add_gaps(std::span<const Gap<W>> outer) {
        const Array<Cut<W>> planes = planes_around(outline, W(0));
        for (const Gap<W>& gap : outer) {
            const V along = math::unit_axis<V>(gap.axis);
            if (!outline.bounds.intersects({gap.start, gap.start + along * gap.length})) continue;
            const auto inside = clip_segment<W>(planes, gap.start, along, gap.length);
            if (!inside || !(inside->width() > work_slack<W>)) continue;
            gaps.push_back({gap.start + along * inside->low, inside->width(), gap.section, gap.axis});
            excess += inside->width() * gap.section;
        }
    }

    /// What lies below `cut` of the triangles that are `wanted`. One that only touches it from above is left out.
    [[nodiscard]] Surface<W> clipped(const Cut<W>& cut, std::predicate<std::size_t> auto&& wanted) const {
        Surface<W> part(gaps.memory());
        Array<std::uint32_t> new_index(surface.vertices.size(), no_hull_index, gaps.memory());
        const auto add = [&](const V& point) {
            part.vertices.push_back(point);
            return static_cast<std::uint32_t>(part.vertices.size() - 1);
        };
        for (std::size_t index = 0; index < surface.triangles.size(); ++index) {
            const CornerIndices& triangle = surface.triangles[index];
            const TriangleCorners<W> corners = surface.corners(triangle);
            const V heights(cut.height(corners[0]), cut.height(corners[1]), cut.height(corners[2]));
            if (!wanted(index) || (math::min_component(heights) >= W(0) && heights != V(W(0)))) continue;
            // Sutherland-Hodgman clipping. One plane leaves at most four corners of a triangle.
            InlineVector<std::uint32_t, 4> polygon;
            for (std::size_t i = 0; i < 3; ++i) {
                const std::size_t next = (i + 1) % 3;
                if (at(heights, i) <= W(0)) {
                    if (new_index[triangle[i]] == no_hull_index) new_index[triangle[i]] = add(corners[i]);
                    polygon.push_back(new_index[triangle[i]]);
                }
                const auto crossing = crossing_between<W>(corners[i], at(heights, i), corners[next], at(heights, next));
                if (crossing) polygon.push_back(add(*crossing));
            }
            for (std::size_t i = 2; i < polygon.size(); ++i)
                part.triangles.push_back({polygon[0], polygon[i - 1], polygon[i]});
        }
        return part;
    }
};

}  // namespace GRAZE_NAMESPACE::detail
