#pragma once

// Replaces a convex hull with one of fewer vertices that contains it.
//
// The cutting-plane method starts from a tight box, and again and again cuts off the corner that sticks out furthest,
// with the tangent plane at the nearest point of the hull. It suits flat faces and sharp rims, but spends two vertices
// on each face. So it is also run to a few times the cap, and brought down by edge collapses (edge_collapse.hpp). For a
// hull that is round all over, scaling a simplified one (enclosing_hull.hpp) does better. The closest of the three
// wins.

#include <graze/detail/authoring/edge_collapse.hpp>
#include <graze/detail/authoring/enclosing_hull.hpp>
#include <graze/detail/authoring/hull_outline.hpp>
#include <graze/detail/authoring/mesh_solid.hpp>
#include <graze/detail/authoring/min_obb.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The corners of a box about `hull` that is close to the smallest.
template <Scalar W>
[[nodiscard]] Array<Vec<3, W>> tight_box_corners(const Polytope<3, W>& hull) {
    const Mat<3, W> axes = min_obb_axes(outline_of(hull));
    Array<Vec<3, W>> corners(8, Vec<3, W>(W(0)), hull.vertices.memory());
    for (int axis = 0; axis < 3; ++axis) {
        const AxisInterval<W> projection = project_onto<3, W>(hull.vertices, at(axes, axis));
        for (std::size_t i = 0; i < corners.size(); ++i)
            corners[i] += at(axes, axis) * ((i >> axis & 1U) != 0 ? projection.high : projection.low);
    }
    return corners;
}

/// The faces of a hull as fans of triangles.
template <Scalar W>
[[nodiscard]] Surface<W> surface_of(const Polytope<3, W>& hull) {
    Surface<W> surface(hull.vertices.memory());
    surface.vertices = hull.vertices;
    for (std::size_t face = 0; face < hull.face_count; ++face) {
        const std::span<const std::uint32_t> corners = hull.corners(face);
        for (std::size_t i = 2; i < corners.size(); ++i)
            surface.triangles.push_back({corners[0], corners[i - 1], corners[i]});
    }
    return surface;
}

/// The hull is in a work frame, and has more vertices than the cap.
template <Scalar W>
class HullCapper {
public:
    using V = Vec<3, W>;

    /// A polytope around `original` with at most `max_vertices`, which must be 8 or more.
    [[nodiscard]] static Polytope<3, W> capped(const Polytope<3, W>& original, std::size_t max_vertices) {
        Polytope<3, W> hull = flattened_if_thin(original);
        if (hull.vertices.size() <= max_vertices) return hull;
        const Surface<W> surface = surface_of(hull);
        const HullCapper capper(hull, surface);
        std::pmr::memory_resource* memory = hull.vertices.memory();
        Polytope<3, W> best = build_polytope<3, W>(tight_box_corners(original), memory);
        capper.cut_corners(best, max_vertices);
        if (hull.rank < 3) return best;

        // More would fit a little closer, and take far longer.
        const std::size_t start = max_vertices * 5 / 2;
        Polytope<3, W> outer = hull.vertices.size() <= start ? hull : best;
        if (hull.vertices.size() > start) capper.cut_corners(outer, start);
        if (capper.collapse_edges(outer, max_vertices) &&
            capper.error_of(outer.vertices) < capper.error_of(best.vertices))
            best = std::move(outer);

        Array<V> scaled = simplified_vertices(hull, max_vertices, memory);
        grow_to_hold<3, W>(scaled, hull);
        if (capper.error_of(scaled) < capper.error_of(best.vertices)) best = build_polytope<3, W>(scaled, memory);
        return best;
    }

private:
    /// A corner of the outer polytope, and the vector to it from the nearest point of the hull.
    struct Overhang {
        V corner{};
        V offset{};
    };

    HullCapper(const Polytope<3, W>& hull, const Surface<W>& surface)
        : hull_(&hull), surface_(surface, /*filled=*/false) {}

    [[nodiscard]] V offset_of(const V& point) const {
        return point - surface_.nearest(point, work_width<W> * W(4)).value_or(point);
    }

    [[nodiscard]] W error_of(const Array<V>& corners) const {
        W error(0);
        for (const V& corner : corners) error = math::max(error, math::length(offset_of(corner)));
        return error;
    }

    void cut_corners(Polytope<3, W>& outer, std::size_t max_vertices) const {
        // A plane may add more vertices than are left, while the next adds fewer. It ends after a few such planes.
        constexpr int max_refusals = 4;
        Array<Overhang> known(surface_.memory());
        int refusals = 0;
        for (std::size_t cuts = 0; cuts < 4 * max_vertices && refusals < max_refusals; ++cuts) {
            Array<Overhang> current(surface_.memory());
            for (const V& corner : outer.vertices) {
                const Overhang* old =
                    std::find_if(known.begin(), known.end(), [&](const Overhang& o) { return o.corner == corner; });
                current.push_back(old != known.end() ? *old : Overhang{corner, offset_of(corner)});
            }
            known.swap(current);
            Overhang& worst = *std::max_element(known.begin(), known.end(), [](const Overhang& a, const Overhang& b) {
                return math::dot(a.offset, a.offset) < math::dot(b.offset, b.offset);
            });
            if (math::max_abs(worst.offset) <= probe_depth<W>) return;
            const V normal = math::normalize(std::exchange(worst.offset, V(W(0))));
            // Clipping takes a corner within the slack of the plane to be on it, so the plane keeps that far off.
            const Cut<W> cut{normal, project_onto<3, W>(hull_->vertices, normal).high + work_slack<W>};
            Polytope<3, W> clipped = build_polytope<3, W>(corners_below(outer, cut), surface_.memory());
            if (clipped.vertices.size() <= max_vertices) outer = std::move(clipped);
            else ++refusals;
        }
    }

    /// False if no edge can collapse before the cap is met.
    bool collapse_edges(Polytope<3, W>& outer, std::size_t max_vertices) const {
        const auto distance = [&](const V& point) { return math::length(offset_of(point)); };
        while (outer.vertices.size() > max_vertices) {
            const std::size_t count = outer.vertices.size();
            // A sixth at a time keeps close to the order of one at a time.
            const std::size_t batch = std::min(count - max_vertices, count / 6);
            outer = build_polytope<3, W>(EdgeCollapser<W>::collapsed(outer, batch, distance), surface_.memory());
            if (outer.vertices.size() == count) return false;
        }
        return true;
    }

    const Polytope<3, W>* hull_;
    MeshSolid<W> surface_;
};

}  // namespace GRAZE_NAMESPACE::detail
