#pragma once

#include <cstddef>
#include <cstdint>
#include <graze/core/result.hpp>
#include <graze/detail/builders/build_polytope.hpp>
#include <graze/detail/builders/point_input.hpp>
#include <graze/detail/core/internals.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/core/shared.hpp>
#include <graze/detail/math/checksum.hpp>
#include <graze/math/aliases.hpp>
#include <graze/shapes/shape.hpp>
#include <initializer_list>
#include <span>

namespace GRAZE_NAMESPACE {

namespace detail {

template <int N, Scalar T>
struct HullData : Polytope<N, T> {
    static constexpr std::size_t max_kept_points = 1024;

    /// The input, unless it was larger than that, for printing: the vertices alone may build a hull in another order.
    Array<Vec<N, T>> input;
};

}  // namespace detail

/// The smallest convex solid around some points. It never changes, and copies share their data.
template <int N, Scalar T>
class ConvexHull {
public:
    static constexpr std::size_t max_points = std::size_t{1} << 24U;

    /// The points may repeat, and may all lie in a plane or on a line. Those that stick out by no more than rounding
    /// are left out, and faces that are coplanar up to rounding become one.
    /// Fails if there are none or more than `max_points`, or if one is NaN or beyond `max_coordinate`.
    template <PointRange<N> Points>
    static Result<ConvexHull> from_points(Points&& points,
                                          std::pmr::memory_resource* memory = detail::default_memory()) {
        detail::Array<Vec<N, T>> copy(memory);
        const Error past_limit(ErrorCode::TooLarge, "point {} is past the limit of a convex hull, max_points",
                               max_points);
        if (const auto error = detail::append_points<N, T>(copy, points, max_points, past_limit)) return *error;
        return build(std::move(copy), memory);
    }

    static Result<ConvexHull> from_points(std::initializer_list<Vec<N, T>> points,
                                          std::pmr::memory_resource* memory = detail::default_memory()) {
        return from_points(std::span(points.begin(), points.size()), memory);
    }

    /// Points of the input, unchanged. In 2D they run counterclockwise.
    [[nodiscard]] std::span<const Vec<N, T>> vertices() const { return data_->vertices; }

    /// In 2D, face i is the side from vertex i to the next. A flat hull has two faces, back to back; a point has none,
    /// nor has a line segment in 3D.
    [[nodiscard]] std::size_t face_count() const { return data_->face_count; }

    /// Indices into `vertices()`, counterclockwise seen from outside.
    [[nodiscard]] std::span<const std::uint32_t> face_corners(std::size_t face) const
        requires(N == 3)
    {
        GRAZE_ASSERT(face < face_count(), "the hull has no such face");
        return data_->corners(face);
    }

    /// Outward, and of unit length.
    [[nodiscard]] Vec<N, T> face_normal(std::size_t face) const {
        GRAZE_ASSERT(face < face_count(), "the hull has no such face");
        return data_->normal(face);
    }

private:
    friend struct detail::Internals;

    using Data = detail::HullData<N, T>;

    ConvexHull(Data data, std::pmr::memory_resource* memory) : data_(std::move(data), memory) {}

    static Result<ConvexHull> build(detail::Array<Vec<N, T>> points, std::pmr::memory_resource* memory) {
        if (points.empty()) return Error(ErrorCode::EmptyInput, "a convex hull needs at least one point");
        if (const std::optional<Error> error = detail::find_bad_point<N, T>(points)) return *error;
        Data data{detail::build_polytope<N, T>(points, memory), detail::Array<Vec<N, T>>(memory)};
        for (const Vec<N, T>& vertex : data.vertices) data.checksum += detail::Checksum::of(vertex);
        if (points.size() <= Data::max_kept_points) data.input = std::move(points);
        return ConvexHull(std::move(data), memory);
    }

    detail::Shared<Data> data_;
};

GRAZE_ALIASES(ConvexHull);

template <int N, Scalar T>
struct detail::ShapeTraits<ConvexHull<N, T>> : Space<N, T> {
    static constexpr CoreKind kind = CoreKind::Hull;

    GRAZE_INLINE static ConvexProxy<N, T> proxy(const ConvexHull<N, T>& hull) { return proxy_at(hull, {}); }

    GRAZE_INLINE static ConvexProxy<N, T> proxy_at(const ConvexHull<N, T>& hull, const Pose<N, T>& pose) {
        ConvexProxy<N, T> proxy(CoreKind::Hull, pose.position, pose.rotation.matrix());
        proxy.data = static_cast<const Polytope<N, T>*>(&Internals::of(hull));
        return proxy;
    }
};

}  // namespace GRAZE_NAMESPACE
