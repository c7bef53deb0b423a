#pragma once

// What the three fits share: it checks the points, fits a shape to a rescaled copy, and brings the result back.

#include <graze/detail/authoring/min_capsule.hpp>
#include <graze/detail/builders/point_order.hpp>
#include <graze/shapes/box.hpp>
#include <graze/shapes/capsule.hpp>
#include <graze/shapes/convex_hull.hpp>
#include <graze/shapes/sphere.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The `Fitted` shape in the dimension and scalar of a range of points.
template <template <int, class> class Fitted, class R>
using FitOf = Fitted<point_size<ElementOf<R>>, typename CoordinatesOf<ElementOf<R>>::value_type>;

/// Checked points, and their working copy.
template <int N, Scalar T>
class Fitter {
public:
    using V = Vec<N, T>;
    using W = Working<T>;

    template <PointRange<N> Points>
    static Result<Fitter> from(Points& range, std::pmr::memory_resource* memory) {
        constexpr std::size_t limit = ConvexHull<N, T>::max_points;
        Array<V> points(memory);
        const Error past_limit(ErrorCode::TooLarge, "point {} is past the limit of a fit, ConvexHull::max_points",
                               limit);
        if (const auto error = append_points<N, T>(points, range, limit, past_limit)) return *error;
        if (points.empty()) return Error(ErrorCode::EmptyInput, "a fit needs at least one point");
        if (const std::optional<Error> error = find_bad_point<N, T>(points)) return *error;
        // The searches break ties by order, so the result would otherwise depend on the order of the input.
        sort_distinct(points);
        return Fitter(std::move(points));
    }

    // Sizes are measured on the caller's points, after the rest has been rounded to `T`, so that they all fit.

    [[nodiscard]] Sphere<N, T> sphere() const {
        const V center = frame_.to_world(MinSphere<N, W>::center_of(copy_));
        return {.center = center, .radius = radius_about(center, center)};
    }

    [[nodiscard]] Obb<N, T> box() const {
        const Polytope<N, W> solid = hull();
        const Mat<N, W> axes = min_obb_axes(solid);
        const auto center_on = [&](int axis) { return project_onto<N, W>(solid.vertices, at(axes, axis)).center(); };
        const auto column = [&](int axis) { return V(at(axes, axis)); };
        Obb<N, T> box{.center = frame_.to_world(math::multiply(axes, generate<Vec<N, W>>(center_on))),
                      .rotation = Rotation<N, T>::from_matrix(generate<Mat<N, T>>(column))};
        for (const V& point : points_) {
            box.half_extents = math::max(box.half_extents, math::abs(box.rotation.unrotate(point - box.center)));
        }
        return box;
    }

    [[nodiscard]] Capsule<N, T> capsule() const {
        const auto ends = MinCapsule<N, W>::ends_for(hull());
        const V a = frame_.to_world(ends[0]);
        const V b = frame_.to_world(ends[1]);
        return {.a = a, .b = b, .radius = radius_about(a, b)};
    }

private:
    explicit Fitter(Array<V> points)
        : points_(std::move(points)), frame_(points_), copy_(frame_.to_work(points_, points_.memory())) {}

    [[nodiscard]] Polytope<N, W> hull() const { return build_polytope<N, W>(copy_, copy_.memory()); }

    /// The greatest distance from a point to the segment from `a` to `b`.
    [[nodiscard]] T radius_about(const V& a, const V& b) const {
        using Wide = Vec<N, W>;
        const Wide axis = math::normalize(Wide(b) - Wide(a));
        const W length = math::distance(Wide(a), Wide(b));
        W radius(0);
        for (const V& point : points_) {
            const Wide offset = Wide(point) - Wide(a);
            const W along = math::clamp(math::dot(offset, axis), W(0), length);
            radius = math::max(radius, math::length(offset - axis * along));
        }
        return static_cast<T>(radius);
    }

    Array<V> points_;
    WorkFrame<N, T> frame_;
    Array<Vec<N, W>> copy_;
};

}  // namespace GRAZE_NAMESPACE::detail
