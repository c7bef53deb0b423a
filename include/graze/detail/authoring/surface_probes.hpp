#pragma once

// Samples the empty space beside a surface, however narrow it is.
//
// A probe is a ray from the surface along its outward normal. It ends at the center of the largest empty ball that
// touches its foot, so each point on it is as far from the solid as from the foot. A grid of points would miss a small
// hole, but every hole has walls, and these have probes. The ball is found by the shrinking-ball algorithm (Ma, Bae and
// Choi, "3D Medial Axis Point Approximation Using Nearest Neighbors and the Normal Field", 2012).
//
//     ######|         |######
//     ######f--->c    |######     f: the foot, on the wall of a hole
//     ######|         |######     c: the end of the probe

#include <graze/detail/authoring/hull_outline.hpp>
#include <graze/detail/authoring/mesh_solid.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Scalar W>
struct Probe {
    Vec<3, W> foot{};
    Vec<3, W> direction{};  ///< Of unit length.
    W length{};
    W area{};  ///< Of the surface that it stands for.

    [[nodiscard]] Vec<3, W> end() const { return foot + direction * length; }
};

template <Scalar W>
class SurfaceProbes {
public:
    using V = Vec<3, W>;

    /// `solid` must outlive this.
    explicit SurfaceProbes(MeshSolid<W>& solid) : solid_(&solid), sites_(solid.memory()) {
        Array<Patch> patches(solid.memory());
        for (std::size_t i = 0; i < solid.triangle_count(); ++i)
            add_patches(solid.corners(i), solid.normal(i), patches);
        if (patches.size() > max_patches) thin_out(patches);
        for (const Patch& patch : patches) {
            const V foot = patch.centroid();
            for (const V& outward : {patch.normal, -patch.normal}) {
                if (solid.holds(foot + outward * probe_depth<W>)) continue;
                sites_.push_back({{patch.corners, outward, patch.area}, bounds_of_points<3, W>(patch.corners)});
            }
        }
    }

    /// The probes that start in `hull`, each shortened to end in it too.
    [[nodiscard]] Array<Probe<W>> within(const Polytope<3, W>& hull) {
        Array<Probe<W>> found(sites_.memory());
        if (hull.rank < 3) return found;
        const Array<Cut<W>> planes = planes_around(hull, work_slack<W>);
        const Aabb<3, W> bounds = hull.bounds.padded(work_slack<W>);
        for (Site& site : sites_) {
            if (!bounds.intersects(site.bounds)) continue;
            const Probe<W> probe = probe_of(site, planes);
            if (probe.length > probe_depth<W>) found.push_back(probe);
        }
        return found;
    }

private:
    /// Longer triangles are bisected, so that one which is partly buried in another shell still has probes.
    static constexpr W max_edge = work_width<W> / W(4);

    /// A mesh with more patches keeps one for each cell of a grid and each rough direction.
    static constexpr std::size_t max_patches = 4096;
    static constexpr W cell_size = W(10);

    struct Patch {
        TriangleCorners<W> corners{};
        V normal{};
        W area{};

        [[nodiscard]] V centroid() const { return (corners[0] + corners[1] + corners[2]) / W(3); }
    };

    /// A side of a patch that faces empty space.
    struct Site {
        Patch patch;
        Aabb<3, W> bounds{};
        W radius = W(-1);  ///< Of the empty ball at the centroid. It is negative until it is first needed.
    };

    static void add_patches(const TriangleCorners<W>& corners, const V& normal, Array<Patch>& patches) {
        auto [a, b, c] = corners;
        const auto square = [](const V& edge) { return math::dot(edge, edge); };
        if (square(c - a) > square(b - a)) std::swap(b, c);
        if (square(c - b) > square(b - a)) std::swap(a, c);
        const W area = math::abs(math::dot(math::cross(b - a, c - a), normal)) * half<W>;
        // A sliver is left whole, or a fan of them would multiply.
        if (square(b - a) <= max_edge * max_edge || area < max_edge) {
            if (area > W(0)) patches.push_back({corners, normal, area});
            return;
        }
        add_patches({a, math::midpoint(a, b), c}, normal, patches);
        add_patches({math::midpoint(a, b), b, c}, normal, patches);
    }

    /// The largest patch of each group takes the area of all. The walls of a hole differ in direction from the surface
    /// around it, so they keep a patch of their own.
    static void thin_out(Array<Patch>& patches) {
        using Group = std::array<int, 6>;
        Array<std::pair<Group, std::size_t>> order(patches.memory());
        for (std::size_t i = 0; i < patches.size(); ++i) {
            const V& normal = patches[i].normal;
            const glm::ivec3 cell((patches[i].centroid() + work_width<W>) / cell_size);
            const glm::ivec3 facing((at(normal, math::largest_axis(math::abs(normal))) < W(0) ? -normal : normal) +
                                    constant<W>(1.5));
            order.push_back({{cell.x, cell.y, cell.z, facing.x, facing.y, facing.z}, i});
        }
        std::sort(order.begin(), order.end());
        Array<Patch> kept(patches.memory());
        W largest(0);
        for (std::size_t i = 0; i < order.size(); ++i) {
            const Patch& patch = patches[order[i].second];
            if (i == 0 || order[i].first != order[i - 1].first) {
                kept.push_back({});
                largest = W(0);
            }
            if (patch.area > largest) kept.back() = {patch.corners, patch.normal, kept.back().area};
            largest = math::max(largest, patch.area);
            kept.back().area += patch.area;
        }
        patches.swap(kept);
    }

    /// Of no length if the site is outside `planes`.
    [[nodiscard]] Probe<W> probe_of(Site& site, const Array<Cut<W>>& planes) {
        Probe<W> probe{site.patch.centroid(), site.patch.normal, W(0), site.patch.area};
        const auto length_inside = [&] {
            const auto inside = clip_segment<W>(planes, probe.foot, probe.direction, work_width<W>);
            return inside && inside->low == W(0) ? inside->high : W(-1);
        };
        if (const W length = length_inside(); length >= W(0)) {
            if (length <= probe_depth<W>) return probe;
            if (site.radius < W(0)) site.radius = empty_radius(probe, work_width<W> * half<W>);
            probe.length = math::min(length, site.radius);
        } else if (math::max_component(site.bounds.max - site.bounds.min) > cell_size) {
            // A hull may hold only a corner of a large patch.
            const Array<V> polygon = clipped(site.patch.corners, planes);
            if (polygon.size() < 3) return probe;
            probe.foot = V(W(0));
            for (const V& corner : polygon) probe.foot += corner / W(polygon.size());
            probe.area = W(0);
            for (std::size_t i = 2; i < polygon.size(); ++i) {
                const V doubled = math::cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
                probe.area += math::abs(math::dot(doubled, probe.direction)) * half<W>;
            }
            const W rest = length_inside();
            if (rest > probe_depth<W> && !solid_->holds(probe.foot + probe.direction * probe_depth<W>))
                probe.length = empty_radius(probe, rest);
        }
        return probe;
    }

    /// Sutherland-Hodgman clipping.
    [[nodiscard]] static Array<V> clipped(const TriangleCorners<W>& corners, const Array<Cut<W>>& planes) {
        Array<V> polygon(planes.memory());
        Array<V> next(planes.memory());
        polygon.assign(corners);
        for (const Cut<W>& plane : planes) {
            next.clear();
            for (std::size_t i = 0; i < polygon.size(); ++i) {
                const V& a = polygon[i];
                const V& b = polygon[i + 1 == polygon.size() ? 0 : i + 1];
                const W height = plane.height(a);
                if (height <= W(0)) next.push_back(a);
                if (const auto crossing = crossing_between<W>(a, height, b, plane.height(b))) next.push_back(*crossing);
            }
            polygon.swap(next);
            if (polygon.empty()) break;
        }
        return polygon;
    }

    /// The radius, up to `radius`, of the largest empty ball that touches the probe's foot.
    [[nodiscard]] W empty_radius(const Probe<W>& probe, W radius) const {
        constexpr int max_iterations = 12;
        // The surface may dent the ball by a sixteenth of its radius, so that the noise of a scan does not shrink it.
        constexpr W core = constant<W>(15.0 / 16);
        for (int i = 0; i < max_iterations && radius > probe_depth<W>; ++i) {
            const std::optional<V> intruder = solid_->nearest(probe.foot + probe.direction * radius, radius * core);
            if (!intruder) break;
            const V chord = *intruder - probe.foot;
            const W rise = math::dot(chord, probe.direction) * W(2);
            if (!(rise > work_slack<W>)) return W(0);
            radius = math::min(radius, math::dot(chord, chord) / rise);
        }
        return radius;
    }

    MeshSolid<W>* solid_;
    Array<Site> sites_;
};

}  // namespace GRAZE_NAMESPACE::detail
