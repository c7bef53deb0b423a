#pragma once

// The contacts of one triangle of a deformable mesh with a rigid shape, in the shape's frame.
//
// Closest points give the right normal only while the triangle is on the side that it came from. So its path is cast
// first. If that crosses the shape's surface, the plane of the impact is the contact, however far behind it the
// triangle ends. A triangle that starts sunk is given a start outside, by the shortest way.
//
//       start  +-------+
//                  |            Closest points would push it on downwards.
//     -------------x---------   The plane of the impact pushes it back.
//         end  +---v---+

#include <graze/detail/deformable/facet_escape.hpp>
#include <graze/detail/queries/manifold.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The parts of a shape that are no facets.
template <Scalar T>
struct SolidParts {
    const ShapeProxy<3, T>& whole;

    [[nodiscard]] ShapeProxy<3, T> proxy() const {
        return CompositeProxy<3, T>{
            .shape = this, .ops = &ops, .depth = whole.composite.depth, .solid = whole.composite.solid};
    }

    static void search(const void* shape, const PartSearch<3, T>& question, PartVisitor<3, T> visit) {
        T limit = question.limit;
        search_parts(static_cast<const SolidParts*>(shape)->whole, question,
                     [&](const Part<3, T>& part) { return is_surface_part(part) ? limit : limit = visit(part); });
    }

    static constexpr CompositeOps<3, T> ops{
        .bounds = [](const void* shape) { return bounds_of(static_cast<const SolidParts*>(shape)->whole); },
        .search = search};
};

template <Scalar T>
class TriangleContacts {
public:
    using V = Vec<3, T>;

    /// Takes a point and whether the triangle has crossed the surface there, and returns false to stop.
    using Visitor = FunctionRef<bool(const SurfacePoint<T>&, bool)>;

    /// `radius` is half the thickness. Bit i of `vertices` says that this triangle reports for its vertex i.
    TriangleContacts(const TrianglePath<T>& path, T radius, unsigned vertices, const SideRules<T>& rules, Visitor visit)
        : path_(path), radius_(radius), vertices_(vertices), rules_(rules), visit_(visit) {}

    [[nodiscard]] bool goes_on() const { return goes_on_; }

    GRAZE_NOINLINE void meet_facets(const ShapeProxy<3, T>& shape) {
        const Surroundings end = surroundings_of(path_.to(), shape);
        // Cloth that touches terrain from beneath has most likely sunk, unless its motion says otherwise.
        const bool is_under_ground = !rules_.has_motion && !end.planes.empty() &&
                                     math::dot(end.planes[0].normal, rules_.top) > cos_steepest_top<T>;
        const bool is_sunk = end.is_crossed || is_under_ground || is_buried(path_.to(), shape);
        if (is_sunk || (path_.moves() && path_.travel() >= end.clearance)) {
            if (const std::optional<Crossing> crossing = find_facet_crossing(shape, is_sunk))
                return push_back(*crossing, shape, CastTarget::FacetCores);
        }
        if (is_sunk || end.planes.empty()) return;
        add_planes(end.planes);
        for (std::size_t i = 0; i < 3; ++i) {
            if (reports_for(i) && needs_own_planes(i, end.planes)) add_planes_of_vertex(i, path_.to()[i], shape);
        }
    }

    /// The shape must have no facets nearby.
    GRAZE_NOINLINE void meet_solids(const ShapeProxy<3, T>& shape) {
        const std::optional<Crossing> crossing = path_.moves() ? find_solid_crossing(shape) : std::nullopt;
        bool is_held = false;
        const ShapeProxy<3, T> slab = grown(triangle_at(path_.to()), radius_);
        for_each_proxy_manifold<3, T>(slab, shape, {}, [&](const Manifold<3, T>& manifold) {
            if (crossing) {
                // Past the middle of a thin solid, the shortest way out leads on through it.
                const T agreement = math::dot(manifold.normal, crossing->impact.normal);
                if (agreement < (manifold.part_b == crossing->impact.label.index ? half<T> : -half<T>)) return true;
                is_held = is_held || agreement >= half<T>;
            }
            const PartLabel label{
                .index = manifold.part_b, .material = manifold.material_b, .inner = manifold.inner_part_b};
            for (const ManifoldPoint<3, T>& point : manifold.points) {
                const V weights = barycentric<T>(path_.to(), point.point_a - manifold.normal * radius_);
                goes_on_ = goes_on_ && visit_({manifold.normal, point.point_b, weights, label}, false);
            }
            return goes_on_;
        });
        if (crossing && !is_held) push_back(*crossing, shape, CastTarget::Solids);
    }

private:
    using Planes = typename NearestFacets<T>::Planes;

    struct Surroundings {
        Planes planes;
        T clearance;
        bool is_crossed;
    };

    /// A path from the right side of the surface, and where it first touches that.
    struct Crossing {
        TrianglePath<T> path;
        TriangleImpact<T> impact;
    };

    /// Three planes hold a point in a corner, and three points hold a triangle.
    static constexpr std::size_t max_planes = 3;

    /// In roundings: a gap from which a cast starts clear.
    static constexpr T clear_gap = T(8);

    [[nodiscard]] static ConvexProxy<3, T> triangle_at(const TriangleCorners<T>& corners) {
        return as_part(ConvexProxy<3, T>::triangle(corners[0], corners[1], corners[2]));
    }

    [[nodiscard]] bool reports_for(std::size_t vertex) const { return goes_on_ && (vertices_ >> vertex & 1U) != 0; }

    [[nodiscard]] bool is_buried(const TriangleCorners<T>& corners, const ShapeProxy<3, T>& shape) const {
        return rules_.is_solid && buries(shape, centroid_of<T>(corners));
    }

    /// Out of line, so that the buffer of facets is on the stack only meanwhile.
    [[nodiscard]] GRAZE_NOINLINE Surroundings surroundings_of(const TriangleCorners<T>& corners,
                                                              const ShapeProxy<3, T>& shape) const {
        const NearestFacets<T> nearest(corners, shape, radius_, rules_.is_solid);
        return {nearest.planes(), nearest.clearance(), nearest.is_crossed()};
    }

    [[nodiscard]] std::optional<Crossing> find_facet_crossing(const ShapeProxy<3, T>& shape, bool is_sunk) const {
        if (path_.moves()) {
            const auto impact = TriangleCast<T>::run(path_, shape, CastTarget::FacetCores, rules_.is_solid);
            if (!impact && !is_sunk) return {};
            if (impact && impact->t > T(0) && !is_buried(path_.from(), shape)) return Crossing{path_, *impact};
            const std::optional<Crossing> crossing = crossing_from_outside(path_, shape);
            if (crossing || !is_sunk) return crossing;
        }
        return crossing_from_outside(path_.between(path_.to(), path_.to(), false), shape);
    }

    [[nodiscard]] std::optional<Crossing> crossing_from_outside(const TrianglePath<T>& sunk,
                                                                const ShapeProxy<3, T>& shape) const {
        const V escape = FacetEscape<T>::find(sunk.from(), shape, rules_, sunk.rounding());
        const TrianglePath<T> path = sunk.between(shifted_corners<T>(sunk.from(), escape), sunk.to(), true);
        std::optional<TriangleImpact<T>> impact =
            TriangleCast<T>::run(path, shape, CastTarget::FacetCores, rules_.is_solid);
        if (!impact) return {};
        // It has found no room. The direction is still better than that of one facet.
        if (impact->t == T(0) && escape != V{}) impact->normal = -math::normalize(escape);
        return Crossing{path, *impact};
    }

    [[nodiscard]] std::optional<Crossing> find_solid_crossing(const ShapeProxy<3, T>& shape) const {
        std::optional<TriangleImpact<T>> impact = TriangleCast<T>::run(path_, shape, CastTarget::Solids);
        if (!impact || impact->t > T(0)) return impact ? std::optional(Crossing{path_, *impact}) : std::nullopt;
        const T gap = impact->rounding * clear_gap;
        V escape{};
        // The deepest manifold comes first.
        for_each_proxy_manifold<3, T>(grown(triangle_at(path_.from()), gap), shape, {},
                                      [&](const Manifold<3, T>& manifold) {
                                          escape = manifold.normal * -manifold.deepest().depth;
                                          return false;
                                      });
        const TrianglePath<T> path = path_.between(shifted_corners<T>(path_.from(), escape), path_.to(), true);
        impact = TriangleCast<T>::run(path, shape, CastTarget::Solids);
        return impact && impact->t > T(0) ? std::optional(Crossing{path, *impact}) : std::nullopt;
    }

    void push_back(const Crossing& crossing, const ShapeProxy<3, T>& shape, CastTarget target) {
        add(crossing.impact, true);
        for (std::size_t i = 0; i < 3; ++i) {
            if (reports_for(i)) push_back_vertex(i, crossing.path, shape, target);
        }
    }

    /// The vertex slides along what it hits, since a push off the floor alone would leave it behind the wall.
    void push_back_vertex(std::size_t vertex, const TrianglePath<T>& path, const ShapeProxy<3, T>& shape,
                          CastTarget target) {
        V from = path.from()[vertex];
        V to = path.to()[vertex];
        for (std::size_t leg = 0; leg < max_planes; ++leg) {
            const TrianglePath<T> own = path.between({from, from, from}, {to, to, to}, leg == 0);
            std::optional<TriangleImpact<T>> impact = TriangleCast<T>::run(own, shape, target);
            if (!impact && target == CastTarget::FacetCores) add_planes_of_vertex(vertex, to, shape);
            if (!impact || impact->t == T(0)) return;
            impact->weights = math::unit_axis<V>(static_cast<int>(vertex));
            add(*impact, true);
            const T gap = impact->rounding * clear_gap;
            from = own.at(impact->t)[0] - impact->normal * gap;
            to -= impact->normal *
                  math::max(math::dot(to - impact->point, impact->normal) + math::max(radius_, gap), T(0));
        }
    }

    /// The triangle's planes hold off every facet, so a vertex that is clear of them is clear of the surface. One that
    /// has a plane to itself has been dealt with.
    [[nodiscard]] bool needs_own_planes(std::size_t vertex, const Planes& planes) const {
        constexpr T at_vertex = constant<T>(1 - 1.0 / 1024);
        return std::any_of(planes.begin(), planes.end(), [&](const ContactPlane<T>& plane) {
            return at(plane.weights, vertex) < at_vertex &&
                   math::dot(plane.point - path_.to()[vertex], plane.normal) - plane.slack <= radius_;
        });
    }

    void add_planes_of_vertex(std::size_t vertex, const V& position, const ShapeProxy<3, T>& shape) {
        Surroundings around = surroundings_of({position, position, position}, shape);
        for (ContactPlane<T>& plane : around.planes) plane.weights = math::unit_axis<V>(static_cast<int>(vertex));
        if (!around.is_crossed) add_planes(around.planes);
    }

    /// Those that face different ways come first, so that the bumps of a floor do not crowd out a wall.
    void add_planes(const Planes& planes) {
        InlineVector<const ContactPlane<T>*, max_planes> chosen;
        for (const T max_cosine : {cos_similar<T>, T(2)}) {
            for (const ContactPlane<T>& plane : planes) {
                bool is_new = !chosen.full();
                for (const ContactPlane<T>* other : chosen)
                    is_new = is_new && !repeats(plane, *other) && math::dot(plane.normal, other->normal) < max_cosine;
                if (is_new) chosen.push_back(&plane);
            }
        }
        for (const ContactPlane<T>* plane : chosen) add(*plane, false);
    }

    /// Whether two contacts push much the same point the same way.
    [[nodiscard]] static bool repeats(const SurfacePoint<T>& a, const SurfacePoint<T>& b) {
        constexpr T max_weight_difference = constant<T>(0.25);
        return math::dot(a.normal, b.normal) > cos_blunt<T> &&
               math::max_abs(a.weights - b.weights) < max_weight_difference;
    }

    void add(const SurfacePoint<T>& found, bool is_crossing) {
        const T depth = math::dot(point_in<T>(path_.to(), found.weights) - found.point, found.normal) + radius_;
        // The first stands for the triangle, and may be a rounding short of touching.
        if (!added_.empty() && depth < T(0)) return;
        for (const SurfacePoint<T>& other : added_) {
            if (repeats(found, other)) return;
        }
        if (!added_.full()) added_.push_back(found);
        goes_on_ = goes_on_ && visit_(found, is_crossing);
    }

    const TrianglePath<T>& path_;
    T radius_;
    unsigned vertices_;
    SideRules<T> rules_;
    Visitor visit_;
    bool goes_on_ = true;
    InlineVector<SurfacePoint<T>, 4 * max_planes> added_;
};

}  // namespace GRAZE_NAMESPACE::detail
