#pragma once

// The manifold of one pair of parts, or of several that lie in one plane.
//
// Of the two shapes, the one with parts is called the surface, or the larger if both have parts. The other is the body.

#include <algorithm>
#include <graze/detail/composite/exposure.hpp>
#include <graze/detail/convex/manifold/reduction.hpp>

namespace GRAZE_NAMESPACE::detail {

/// How sure it is that a manifold's normal is the one with which the shapes meet.
enum class Evidence : std::uint8_t {
    Interior,  ///< The body is within a solid, and this plane is where that ends. The one point only stands for it.
    Crossing,  ///< The body crosses this face, though none of its vertices or sides is behind it.
    Borrowed,  ///< The normal has been corrected, and the points are only where edges cross.
    Vertex,    ///< A vertex is behind the face, though perhaps far from where the parts touch.
    Firm,      ///< The normal is the parts' own, or a vertex has gone through the face here.
};

template <int N, Scalar T>
struct PartManifold {
    using Point = ClipPoint<N, T>;  ///< Its position is on the body.

    static constexpr std::size_t face_corners = N == 2 ? 2 : 4;  ///< How many stand for a face.

    // Not defaulted, so that the points cost no initialisation.
    GRAZE_INLINE PartManifold(const Vec<N, T>& unit_normal, T touch_tolerance)
        : normal(unit_normal), tolerance(touch_tolerance) {}

    Vec<N, T> normal;  ///< From the surface to the body.
    T tolerance;
    InlineVector<Point, N == 2 ? 8 : 20> points;  ///< The deepest comes first.
    PartLabel on_surface;
    PartLabel on_body;

    /// Corners of some of the faces that gave the points. They tell a crease from a convex corner.
    InlineVector<Vec<N, T>, 3 * face_corners> outline;
    T outline_radius{};
    bool is_outline_on_body = false;

    Evidence evidence = Evidence::Firm;
    bool is_face = false;       ///< The normal is that of the outline's face.
    bool is_pierced = false;    ///< The body goes on, beyond its deepest point here, into another of its parts.
    bool is_magnified = false;  ///< It is far deeper than its parts overlap, which they do at the outline's one point.
    bool is_planar = true;      ///< All its parts have had the same normal.
    bool has_all_vertices = false;  ///< No vertex of the body needs looking for.
    bool is_back_face = false;      ///< Of the surface's part.
    bool is_body_back = false;      ///< The same for the body's.

    /// A plane through `point` to push the body out of a solid to, if no other manifold does.
    [[nodiscard]] static PartManifold exit_at(const Vec<N, T>& point, const Vec<N, T>& normal, T depth, T tolerance) {
        PartManifold exit(normal, tolerance);
        exit.points.push_back({point - normal * depth, depth});
        exit.evidence = Evidence::Interior;
        return exit;
    }

    [[nodiscard]] bool is_exit() const { return evidence == Evidence::Interior; }
    [[nodiscard]] T depth() const { return points[0].depth; }
    [[nodiscard]] Vec<N, T> surface_point(const Point& point) const { return point.position + normal * point.depth; }
    [[nodiscard]] Vec<N, T> anchor() const { return surface_point(points[0]); }

    /// Points that are this deep touch, or are about the first to. The rest are only within the margin.
    [[nodiscard]] T bearing_depth() const {
        const T top = math::min(depth(), T(0));
        T least = top;
        for (const Point& point : points) least = math::min(least, point.depth);
        return top - (top - least) / T(8) - tolerance;
    }

    /// Whether the normal is only near one that leads out.
    [[nodiscard]] bool is_guess() const { return evidence == Evidence::Borrowed && !is_face; }

    [[nodiscard]] bool has_point_at(const Vec<N, T>& position) const {
        return std::any_of(points.begin(), points.end(), [&](const Point& point) { return repeats(point, position); });
    }

    /// A point that repeats another counts once, with the greater depth.
    void add(const Point& point) {
        Point* slot = std::find_if(points.begin(), points.end(),
                                   [&](const Point& other) { return repeats(other, point.position); });
        if (slot == points.end()) {
            if (points.full()) keep_extremes();
            points.push_back(point);
            slot = &points.back();
        } else if (point.depth > slot->depth + tolerance) {
            *slot = point;
        }
        if (slot->depth > points[0].depth) std::swap(*slot, points[0]);
    }

    /// How far a point is in front of its plane on the surface.
    [[nodiscard]] T height_of(const Vec<N, T>& point) const { return math::dot(point - anchor(), normal); }

    /// Keeps some corners that are evenly spread round a face.
    void set_outline(const Face<N, T>& face, const VecArg<N, T>& origin) {
        const std::size_t count = std::min(face.corners.size(), face_corners);
        for (std::size_t i = 0; i < count; ++i)
            outline.push_back(origin + face.corners[i * face.corners.size() / count].position);
    }

    /// For a part that is round there, and has no face: a capsule or a ball that holds it.
    void set_outline(const ConvexProxy<N, T>& part) {
        const bool is_capsule = part.kind <= CoreKind::Segment;
        const Aabb<N, T> core = is_capsule ? Aabb<N, T>{} : core_bounds(part);
        outline.push_back(part.origin + core.center());
        if (part.kind == CoreKind::Segment) outline.push_back(part.origin + part.axes[0]);
        outline_radius = part.radius + math::length(core.half_extents());
    }

    /// Whether all of the outline is behind a plane.
    [[nodiscard]] bool has_outline_behind(const Vec<N, T>& point, const Vec<N, T>& outward, T slack) const {
        return std::all_of(outline.begin(), outline.end(), [&](const Vec<N, T>& corner) {
            return math::dot(corner - point, outward) + outline_radius <= slack;
        });
    }

    /// As seen with the surface and the body swapped.
    void flip() {
        for (Point& point : points) point.position = surface_point(point);
        normal = -normal;
        is_outline_on_body = !is_outline_on_body;
        std::swap(on_surface, on_body);
        std::swap(is_back_face, is_body_back);
    }

    /// Whether its normal should stand for both. A borrowed normal magnifies a depth a little, by its slant.
    [[nodiscard]] bool leads(const PartManifold& other) const {
        if (evidence != other.evidence) return evidence > other.evidence;
        if (is_guess() != other.is_guess()) return other.is_guess();
        return depth() > other.depth() + (is_face && !other.is_face ? -tolerance : tolerance);
    }

    /// Takes in a manifold with a parallel normal.
    void merge(const PartManifold& other) {
        if (evidence != other.evidence && std::min(evidence, other.evidence) <= Evidence::Crossing) {
            // A crossing shows that the body has gone in, where the surer one only comes near.
            const PartManifold& surer = other.evidence > evidence ? other : *this;
            const bool is_apart =
                surer.depth() <= tolerance && std::min(evidence, other.evidence) == Evidence::Crossing;
            if ((&surer == &other) != is_apart) *this = other;
            return;
        }
        const T bend = math::max_abs(normal - other.normal);
        is_planar = is_planar && other.is_planar && (bend <= min_lean<T> || is_guess() || other.is_guess());
        // Across a small part, a tilt of this much may be lost in rounding, so that its normal seemed exposed.
        if (bend <= min_lean<T> * T(10) && is_face != other.is_face ? other.is_face : other.leads(*this)) {
            normal = other.normal;
            is_face = other.is_face;
        }
        merge_outline(other);
        if (other.depth() > depth() + tolerance) {
            on_surface = other.on_surface;
            on_body = other.on_body;
            is_back_face = other.is_back_face;
            is_body_back = other.is_body_back;
        }
        tolerance = math::max(tolerance, other.tolerance);
        evidence = std::max(evidence, other.evidence);
        is_magnified = is_magnified && other.is_magnified;
        is_pierced = is_pierced || other.is_pierced;
        for (const Point& point : other.points) add(point);
    }

    /// On uneven ground each part meets a capsule's end at a point of its own, and a reduction would keep the one that
    /// is most askew. This makes them one, where the manifold's normal passes through the end's center.
    GRAZE_NOINLINE void center_on_ends(const ConvexProxy<N, T>& capsule) {
        constexpr T sin_parallel = constant<T>(0.053);  // Of the angle of `cos_parallel`.
        const T scatter = capsule.radius * sin_parallel;
        const Vec<N, T> axis = math::normalize_or(capsule.axes[0], Vec<N, T>{});
        const Vec<N, T> start = capsule.origin - normal * capsule.radius;
        const Vec<N, T> end = start + capsule.axes[0];
        const auto scattered = points;
        points.clear();
        for (Point point : scattered) {
            if (math::dot(point.position - start, axis) <= scatter) point.position = start;
            else if (math::dot(end - point.position, axis) <= scatter) point.position = end;
            add(point);
        }
    }

private:
    [[nodiscard]] bool repeats(const Point& point, const Vec<N, T>& position) const {
        return math::abs(point.position.x - position.x) <= tolerance * T(4) &&
               math::max_abs(point.position - position) <= tolerance * T(4);
    }

    /// Where there is no room for both, the face with the deepest point matters most.
    void merge_outline(const PartManifold& other) {
        const bool is_same_side = is_outline_on_body == other.is_outline_on_body;
        if (!is_same_side || outline.size() + other.outline.size() > outline.capacity()) {
            if (other.depth() < depth() - (is_same_side ? tolerance : -tolerance)) return;
            outline.truncate(is_same_side ? outline.capacity() - other.outline.size() : 0);
            is_outline_on_body = other.is_outline_on_body;
        }
        outline_radius = outline.empty() ? other.outline_radius : math::max(outline_radius, other.outline_radius);
        for (const Vec<N, T>& corner : other.outline) outline.push_back(corner);
    }

    /// Makes room. The deepest point stays, and the furthest in each of eight directions, which finds the corners of
    /// any rectangle however many points come. So do the furthest of those that bear the body.
    GRAZE_NOINLINE void keep_extremes() {
        const Vec<N, T> u = math::normalize(math::perpendicular(normal));
        std::array<Vec<N, T>, N == 2 ? 1 : 4> directions{u};
        if constexpr (N == 3) {
            const Vec<3, T> v = math::cross(normal, u);
            directions = {u, v, u + v, u - v};
        }
        unsigned wanted = 1;
        for (const T least_depth : {-unbounded<T>, bearing_depth()}) {
            for (const Vec<N, T>& direction : directions) {
                const auto along = [&](std::size_t i) {
                    return math::dot(points[i].position - points[0].position, direction);
                };
                std::size_t low = 0;
                std::size_t high = 0;
                for (std::size_t i = 1; i < points.size(); ++i) {
                    if (points[i].depth < least_depth) continue;
                    low = along(i) < along(low) ? i : low;
                    high = along(i) > along(high) ? i : high;
                }
                wanted |= 1U << low | 1U << high;
            }
        }
        std::size_t kept = 0;
        while (wanted != 0) points[kept++] = points[pop_lane(wanted)];
        points.truncate(kept);
    }
};

template <int N, Scalar T>
using PartManifoldVisitor = FunctionRef<void(const PartManifold<N, T>&)>;

/// A number for a pair of parts, which keeps the ids of their points apart from those of other pairs.
[[nodiscard]] constexpr std::uint32_t pair_key(const PartLabel& a, const PartLabel& b) {
    return mix_keys(mix_keys(a.index, a.key), mix_keys(b.index, b.key));
}

}  // namespace GRAZE_NAMESPACE::detail
