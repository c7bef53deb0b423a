#pragma once

// The way out for a triangle that crosses a surface, or is buried in a closed one.
//
// No single facet can tell: the shortest way off it may lead further into the shape. So the triangle is slid along a
// few directions until it is clear of all facets, and the shortest slide wins. The directions are its own normals,
// which suit a bump that pokes through it, and the mean normal of the facets, which suits a corner or an edge that has
// sunk in. How far it must slide to leave one facet follows from their separating axes (Ericson, "Real-Time Collision
// Detection", section 5.5.2).

#include <graze/detail/composite/part_raycast.hpp>
#include <graze/detail/deformable/nearest_facets.hpp>

namespace GRAZE_NAMESPACE::detail {

/// What is known of the wrong side of a surface, besides where a triangle came from.
template <Scalar T>
struct SideRules {
    bool is_solid = false;  ///< The inside of a closed mesh is wrong.
    Vec<3, T> top{};        ///< Of a height field; otherwise zero.
    bool has_motion = false;
};

template <Scalar T>
class FacetEscape {
public:
    using V = Vec<3, T>;

    /// The translation. `rounding` is that of the corners.
    [[nodiscard]] static V find(const TriangleCorners<T>& corners, const ShapeProxy<3, T>& shape,
                                const SideRules<T>& rules, T rounding) {
        FacetEscape escape(corners, shape, rules, rounding);
        escape.choose_directions();
        return escape.shortest_slide();
    }

private:
    struct Slide {
        V direction{};
        T length = unbounded<T>;  ///< So far. It is unbounded for a direction that is ruled out.
        bool may_bend = false;    ///< It leads off the facets that it has met so far.
    };

    /// What the facets that the triangle crosses have in common.
    struct Crossing {
        bool is_found = false;
        V side{};   ///< The sum of their normals, each towards the triangle's centroid.
        V front{};  ///< The sum of the normals of those that are one-sided.
    };

    /// Each pass takes a slide past all the facets that the triangle crosses. This many are a surface with no way out.
    static constexpr int max_passes = 48;

    static constexpr std::size_t first_slides = 4;
    /// Two bends lead out of a corner of three faces.
    static constexpr std::size_t max_bends = 2;

    /// In roundings. The triangle ends at least this far from each facet, so that a cast from there starts clear.
    static constexpr T clearance = T(8);

    FacetEscape(const TriangleCorners<T>& corners, const ShapeProxy<3, T>& shape, const SideRules<T>& rules, T rounding)
        : corners_(corners),
          shape_(shape),
          is_solid_(rules.is_solid),
          top_(rules.top),
          edges_{math::rescaled(corners[1] - corners[0]), math::rescaled(corners[2] - corners[1]),
                 math::rescaled(corners[0] - corners[2])},
          normal_(facet_normal(ConvexProxy<3, T>::triangle(corners[0], corners[1], corners[2]))),
          rounding_(rounding + tolerance::length(math::max_abs(corners[1] - corners[0]) +
                                                 math::max_abs(corners[2] - corners[0]))) {}

    void choose_directions() {
        const std::span<Slide> all(slides_);
        if (normal_ != V{}) slides_ = {{{normal_, T(0)}, {-normal_, T(0)}}};
        const Crossing crossing = advance(all.first(2), {});
        if (!crossing.is_found) return head_for_surface();
        const V side = top_ != V{} ? top_ : math::normalize(crossing.side);
        if (math::abs(math::dot(side, normal_)) >= cos_parallel<T>) {
            slides_[math::dot(side, normal_) > T(0) ? 0 : 1].may_bend = true;
        } else if (side != V{}) {
            slides_[2] = {side, T(0), true};
            slides_[3] = {-side, T(0)};
            advance(all.subspan(2, 2), {});
        }
        for (Slide& slide : slides_) {
            if (math::dot(slide.direction, crossing.front) < T(0) || math::dot(slide.direction, top_) < T(0))
                slide = {};
        }
    }

    /// For a triangle that crosses nothing.
    void head_for_surface() {
        slides_ = {};
        const V centroid = centroid_of<T>(corners_);
        if (const auto ground = top_ != V{} ? raycast_wall({centroid, top_}) : std::nullopt)
            slides_[0] = {top_, ground->t};
        if (!is_solid_ || !buries(shape_, centroid)) return;
        if (const auto exit = nearest_parts<3, T>(ConvexProxy<3, T>::point(centroid), shape_, unbounded<T>))
            slides_[0] = {exit->normal, math::max(exit->distance, T(0))};
    }

    /// Only the shortest slide goes on, so one that leads inwards costs little.
    [[nodiscard]] V shortest_slide() {
        for (int pass = 0;; ++pass) {
            Slide* slide = slides_.data();
            for (Slide& other : slides_) slide = other.length < slide->length ? &other : slide;
            if (slide->length >= max_diameter<T>) return {};
            const V offset = slide->direction * slide->length;
            if (pass == max_passes) return offset;
            if (const Crossing crossing = advance({slide, 1}, offset); crossing.is_found) {
                if (slide->may_bend) bend(*slide, math::normalize(crossing.side));
                continue;
            }
            const V centroid = centroid_of<T>(corners_) + offset;
            if (!is_solid_ || !buries(shape_, centroid)) return offset;
            const std::optional<Hit<3, T>> wall = raycast_wall({centroid, slide->direction});
            slide->length = wall ? slide->length + wall->t + rounding_ : unbounded<T>;
        }
    }

    /// In a crease, the way off one side runs into the other. A new slide takes the direction between the two.
    void bend(Slide& slide, const V& side) {
        const V between = math::normalize(slide.direction + side);
        if (bends_ == max_bends || side == V{} || top_ != V{} || between == V{} ||
            math::dot(slide.direction, side) > cos_similar<T>)
            return;
        slide.may_bend = false;
        slides_[first_slides + bends_++] = {between, T(0), true};
    }

    /// From inside, a one-sided mesh shows only its back, which its own ray test lets through.
    [[nodiscard]] std::optional<Hit<3, T>> raycast_wall(Ray<3, T> ray) const {
        std::optional<Hit<3, T>> first;
        ray.max_t = max_diameter<T>;
        search_parts(shape_, along(with_tolerance(Aabb<3, T>{ray.origin, ray.origin}), ray.direction, ray.max_t),
                     [&](const Part<3, T>& part) {
                         if (!is_surface_part(part)) return ray.max_t;
                         if (const auto hit = raycast_convex(ray, grown(part.proxy, -part.proxy.radius))) {
                             first = hit;
                             ray.max_t = hit->t;
                         }
                         return ray.max_t;
                     });
        return first;
    }

    /// Lengthens slides that have come as far as `offset`, until they leave the facets that the triangle crosses there.
    Crossing advance(std::span<Slide> slides, const V& offset) const {
        const TriangleCorners<T> corners = shifted_corners<T>(corners_, offset);
        const V centroid = centroid_of<T>(corners);
        Crossing crossing;
        std::array<T, 2> longest{};
        search_parts(shape_, search_near<T>(corners, rounding_ * clearance), [&](const Part<3, T>& part) {
            std::array<T, 2> exits{max_diameter<T>, max_diameter<T>};
            if (!is_surface_part(part) || !find_exits(corners[0], part.proxy, slides, exits)) return T(0);
            if (offset == V{} && is_passed(part, proxy_of_corners<T>(corners), shape_, is_solid_)) return T(0);
            longest = {math::max(longest[0], exits[0]), math::max(longest[1], exits[1])};
            const V normal = facet_normal(part.proxy);
            crossing.is_found = true;
            crossing.side += math::dot(centroid - part.proxy.origin, normal) < T(0) ? -normal : normal;
            if (part.adjacency.sides == Sides::Front) crossing.front += normal;
            return T(0);
        });
        for (std::size_t i = 0; i < slides.size(); ++i) {
            if (slides[i].length < max_diameter<T>) slides[i].length += longest[i];
        }
        return crossing;
    }

    /// False if the triangle, with its first corner at `origin`, is clear of the facet already.
    [[nodiscard]] bool find_exits(const V& origin, const ConvexProxy<3, T>& facet, std::span<const Slide> slides,
                                  std::array<T, 2>& exits) const {
        const V offset = facet.origin - origin;
        const V& u = facet.axes[0];
        const V& v = facet.axes[1];
        const V own_u = corners_[1] - corners_[0];
        const V own_v = corners_[2] - corners_[0];
        const T gap = (rounding_ + tolerance::length(math::max_abs(u) + math::max_abs(v))) * clearance;
        const auto overlaps_along = [&](const V& axis) GRAZE_INLINE_LAMBDA {
            const auto range = [&](const V& first, const V& second) GRAZE_INLINE_LAMBDA {
                const T a = math::dot(first, axis);
                const T b = math::dot(second, axis);
                return std::pair(math::min(math::min(a, b), T(0)), math::max(math::max(a, b), T(0)));
            };
            const auto [own_low, own_high] = range(own_u, own_v);
            const auto [low, high] = range(u, v);
            const T shift = math::dot(offset, axis);
            const T padding = gap * math::dot(math::abs(axis), V(T(1)));
            // How far the triangle must move along the axis, and against it.
            const T forwards = shift + high - own_low + padding;
            const T backwards = own_high - (shift + low) + padding;
            if (math::min(forwards, backwards) < T(0)) return false;
            for (std::size_t i = 0; i < slides.size(); ++i) {
                const T speed = math::dot(slides[i].direction, axis);
                const T way = (speed > T(0) ? forwards : backwards) + padding;
                if (way < math::abs(speed) * exits[i]) exits[i] = way / math::abs(speed);
            }
            return true;
        };
        if (!overlaps_along(normal_) || !overlaps_along(triangle_normal(u, v))) return false;
        for (const V& edge : {math::rescaled(u), math::rescaled(v - u), math::rescaled(v)}) {
            for (const V& own : edges_) {
                if (!overlaps_along(math::rescaled(math::cross(own, edge)))) return false;
            }
        }
        return true;
    }

    TriangleCorners<T> corners_;
    const ShapeProxy<3, T>& shape_;
    bool is_solid_;
    V top_;
    std::array<V, 3> edges_;
    V normal_;
    T rounding_;
    std::array<Slide, first_slides + max_bends> slides_{};
    std::size_t bends_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
