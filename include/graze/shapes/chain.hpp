#pragma once

#include <graze/core/result.hpp>
#include <graze/detail/builders/point_input.hpp>
#include <graze/detail/bvh/bvh.hpp>
#include <graze/detail/core/internals.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/core/packed_array.hpp>
#include <graze/detail/core/shared.hpp>
#include <graze/detail/geometry/fold.hpp>
#include <graze/detail/math/checksum.hpp>
#include <graze/shapes/shape.hpp>
#include <initializer_list>
#include <span>

namespace GRAZE_NAMESPACE {

namespace detail {

template <Scalar T>
struct ChainData {
    explicit ChainData(std::pmr::memory_resource* memory)
        : points(memory), materials(memory), segments(memory), ends(memory), tree(memory) {}

    Array<Vec<2, T>> points;
    PackedArray materials;
    Array<std::uint32_t> segments;  ///< Those in the tree.
    Array<Adjacency> ends;          ///< Of each of those.
    Bvh<2, T> tree;
    std::uint64_t checksum = 0;
};

}  // namespace detail

struct ChainOptions {
    bool closed = false;                         ///< Joins the last point to the first. The inside stays empty.
    std::span<const std::uint32_t> materials{};  ///< One for each segment; or none, which makes them all 0.
    bool one_sided = false;                      ///< Only the front of a segment collides.
    std::pmr::memory_resource* memory = detail::default_memory();
};

/// A line through points, for 2D terrain. Segment i, a result's `part`, starts at point i, and its front is
/// on the right. It never changes, and copies share their data.
template <int N, Scalar T>
class Chain {
    static_assert(N == 2, "graze: a Chain is 2D; in 3D use a Mesh or a HeightField");

public:
    static constexpr std::size_t max_points = std::size_t{1} << 24U;

    /// Points may repeat, and the line may cross itself. Fails with fewer than two points or more than `max_points`,
    /// if one is NaN or beyond `max_coordinate`, or if the materials do not fit.
    template <PointRange<2> Points = std::initializer_list<Vec<2, T>>>
    static Result<Chain> from_points(Points&& points, const ChainOptions& options = {}) {
        Data data(options.memory);
        const Error past_limit(ErrorCode::TooLarge, "point {} is past the limit of a chain, max_points", max_points);
        if (const auto error = detail::append_points<2, T>(data.points, points, max_points, past_limit)) return *error;
        return build(std::move(data), options);
    }

    /// A closed chain ends with its first point again.
    [[nodiscard]] std::span<const Vec<2, T>> points() const { return data_->points; }

private:
    friend struct detail::Internals;

    using Data = detail::ChainData<T>;

    Chain(Data data, std::pmr::memory_resource* memory) : data_(std::move(data), memory) {}

    static Result<Chain> build(Data data, const ChainOptions& options) {
        detail::Array<Vec<2, T>>& points = data.points;
        if (points.size() < 2) return Error(ErrorCode::EmptyInput, "a chain needs at least two points");
        if (const std::optional<Error> error = detail::find_bad_point<2, T>(points)) return *error;
        if (options.closed && points.back() != points[0]) points.push_back(points[0]);
        const std::size_t count = points.size() - 1;
        if (!options.materials.empty() && options.materials.size() != count) {
            return Error(ErrorCode::BadCount, "there are {} materials for {} segments", options.materials.size(),
                         count);
        }
        data.materials = detail::PackedArray::of(options.materials, options.memory);

        detail::Array<Aabb<2, T>> boxes(options.memory);
        for (std::uint32_t i = 0; i < count; ++i) {
            data.checksum +=
                detail::Checksum::of(i, points[i], points[i + 1], data.materials.narrow(i), options.one_sided);
            const bool is_last_chance = boxes.empty() && i + 1 == count;
            if (points[i] == points[i + 1] && !is_last_chance) continue;
            data.segments.push_back(i);
            boxes.push_back(Aabb<2, T>{points[i], points[i]}.merged(points[i + 1]));
        }
        data.tree = detail::build_bvh<2, T>(boxes, options.memory);
        join_ends(data, options.one_sided ? detail::Sides::Front : detail::Sides::Both);
        return Chain(std::move(data), options.memory);
    }

    static void join_ends(Data& data, detail::Sides sides) {
        const std::size_t count = data.segments.size();
        data.ends.resize(count, {.sides = sides});
        const std::size_t joints = data.points.back() == data.points[0] ? count : count - 1;
        for (std::size_t joint = 0; joint < joints; ++joint) {
            const std::size_t next = (joint + 1) % count;
            const detail::EdgeKind kind =
                detail::fold_at_corner<T>(data.points[data.segments[joint]], data.points[data.segments[next]],
                                          data.points[data.segments[next] + 1]);
            const bool is_border =
                data.materials.narrow(data.segments[joint]) != data.materials.narrow(data.segments[next]);
            if (is_border && kind == detail::EdgeKind::Flat) continue;
            data.ends[joint].set_edge(1, kind);
            data.ends[next].set_edge(0, kind);
        }
    }

    detail::Shared<Data> data_;
};

GRAZE_ALIASES_IN(2, Chain);

template <Scalar T>
struct detail::ShapeTraits<Chain<2, T>> : Space<2, T> {
    static ShapeProxy<2, T> proxy(const Chain<2, T>& chain) {
        return CompositeProxy<2, T>{.shape = &Internals::of(chain), .ops = &composite_ops<2, T, Chain<2, T>>()};
    }

private:
    using Data = ChainData<T>;

    static void search(const void* shape, const PartSearch<2, T>& question, PartVisitor<2, T> visit) {
        const Data& data = *static_cast<const Data*>(shape);
        data.tree.search(question, [&](std::uint32_t item) {
            const std::uint32_t i = data.segments[item];
            return visit({ConvexProxy<2, T>::segment(data.points[i], data.points[i + 1]),
                          {i, data.materials.narrow(i)},
                          data.ends[item]});
        });
    }

public:
    static constexpr CompositeOps<2, T> ops{
        .bounds = [](const void* shape) { return static_cast<const Data*>(shape)->tree.bounds(); },
        .search = search,
        .checksum = [](const void* shape) { return static_cast<const Data*>(shape)->checksum; }};
};

namespace detail {
GRAZE_ENTRY_POINT_WITH_IN(2, composite_ops, Chain);
}  // namespace detail

}  // namespace GRAZE_NAMESPACE
