#pragma once

#include <bit>
#include <graze/detail/proxy/part_moments.hpp>
#include <graze/detail/shapes/region_search.hpp>
#include <graze/shapes/support_shape.hpp>

namespace GRAZE_NAMESPACE {
namespace detail {

template <class S>
using BoundsOf = std::remove_cvref_t<decltype(std::declval<const S&>().bounds())>;

/// What a `CompositeShape` hands its parts to.
template <int N, Scalar T>
struct PartReceiver {
    FunctionRef<bool(const ConvexProxy<N, T>&, std::uint32_t, std::uint32_t)> receive;

    template <Shape S>
    bool operator()(const S& shape, std::uint32_t part, std::uint32_t material = 0) const {
        static_assert(ConvexShape<S>, "graze: the parts of a composite shape must be convex");
        if constexpr (ConvexShape<S> && require_space<S, N, T>()) return receive(proxy_of(shape), part, material);
        else return false;
    }
};

template <class Box>
struct SpaceOfBox {};

template <int N, Scalar T>
struct SpaceOfBox<Aabb<N, T>> : Space<N, T> {
    using Receiver = PartReceiver<N, T>;
};

}  // namespace detail

/// Your own shape of convex parts, which stay in your own storage. It has the members
///
///     Aabb bounds() const;
///     void for_each_part(const Aabb& region, auto&& visit) const;
///
/// `for_each_part` calls `visit(convex_shape, part, material)` once for each part that touches `region`, and returns
/// when that returns false. It may visit others too. The region lies within the bounds, which must be finite.
///
/// Three more members are optional, and only save time:
///
///     std::optional<Hit> raycast(const Ray& ray) const;   // The first hit's `t`, `normal`, `part` and `material`.
///     unsigned covered_faces(std::uint32_t part) const;   // Of a part that is a box.
///     std::uint64_t checksum() const;                     // Of its content, so that a world need not hash each part.
///
/// In `covered_faces`, bit `2 * axis` is set if neighbors cover all of the box's low face on that axis, and the next
/// bit if they cover its high face.
template <class S>
concept CompositeShape =
    requires(const S& shape, const detail::BoundsOf<S>& region,
             typename detail::SpaceOfBox<detail::BoundsOf<S>>::Receiver& visit) { shape.for_each_part(region, visit); };

namespace detail {

template <CompositeShape S>
    requires(!SupportShape<S>)
struct ShapeTraits<S> : Space<SpaceOfBox<BoundsOf<S>>::dimension, typename SpaceOfBox<BoundsOf<S>>::Scalar> {
    using T = typename SpaceOfBox<BoundsOf<S>>::Scalar;
    static constexpr int n = SpaceOfBox<BoundsOf<S>>::dimension;

    static ShapeProxy<n, T> proxy(const S& shape) { return CompositeProxy<n, T>{.shape = &shape, .ops = &ops}; }

private:
    static const S& shape_of(const void* shape) { return *static_cast<const S*>(shape); }

    /// Several pieces may share the caller's index, so they are told apart by where they are.
    static std::uint32_t key_of(const ConvexProxy<n, T>& piece) {
        const Vec<n, T> center = piece.origin + core_center(piece);
        std::uint32_t key = 0;
        for (int axis = 0; axis < n; ++axis) {
            const T place = at(center, axis);
            if constexpr (std::floating_point<T>) {
                key = mix_keys(key, std::bit_cast<std::uint32_t>(static_cast<float>(place)));
            } else {
                const auto bits = static_cast<std::uint64_t>(place.raw());
                key =
                    mix_keys(mix_keys(key, static_cast<std::uint32_t>(bits >> 32U)), static_cast<std::uint32_t>(bits));
            }
        }
        return key;
    }

    static void query(const S& shape, const Aabb<n, T>& region, RegionVisitor<n, T> visit) {
        const auto receive = [&](const ConvexProxy<n, T>& piece, std::uint32_t index, std::uint32_t material) {
            Part<n, T> part(piece, {index, material, key_of(piece)});
            if constexpr (requires { shape.covered_faces(index); }) {
                constexpr unsigned all_faces = (1U << (2U * n)) - 1;
                if (piece.kind == CoreKind::Box)
                    part.adjacency.bits = static_cast<std::uint8_t>(shape.covered_faces(index) & all_faces);
            }
            return visit(part);
        };
        PartReceiver<n, T> receiver{receive};
        shape.for_each_part(region, receiver);
    }

    static void search(const void* erased, const PartSearch<n, T>& question, PartVisitor<n, T> visit) {
        const S& shape = shape_of(erased);
        search_by_regions<n, T>(
            shape.bounds(), question,
            [&](const Aabb<n, T>& region, RegionVisitor<n, T> take) { query(shape, region, take); }, visit);
    }

    static Moments<n, T> moments(const void* shape) {
        PartMoments<n, T> sum;
        query(shape_of(shape), shape_of(shape).bounds(), [&](const Part<n, T>& part) {
            sum.add(moments_of(part.proxy));
            return true;
        });
        return sum.total();
    }

    static std::optional<ShapeError> find_error(const void* shape) {
        const Aabb<n, T> box = shape_of(shape).bounds();
        if (!math::is_finite(box.min) || !math::is_finite(box.max)) return ShapeError::NotFinite;
        if (!is_bounded(box)) return ShapeError::OutOfRange;
        return math::min_component(box.max - box.min) < T(0) ? std::optional(ShapeError::Negative) : std::nullopt;
    }

    static constexpr CompositeOps<n, T> ops = [] {
        CompositeOps<n, T> result{.bounds = [](const void* shape) { return Aabb<n, T>(shape_of(shape).bounds()); },
                                  .search = search,
                                  .moments = moments,
                                  .find_shape_error = find_error};
        if constexpr (requires(const S& shape, const Ray<n, T>& ray) { shape.raycast(ray)->t; }) {
            result.raycast = [](const void* shape, const Ray<n, T>& ray) -> std::optional<PartHit<n, T>> {
                const auto hit = shape_of(shape).raycast(ray);
                if (!hit) return {};
                return PartHit<n, T>{hit->t, hit->normal, hit->back_face, hit->part, hit->material};
            };
        }
        if constexpr (requires(const S& shape) { std::uint64_t{shape.checksum()}; })
            result.checksum = [](const void* shape) { return std::uint64_t{shape_of(shape).checksum()}; };
        return result;
    }();
};

}  // namespace detail
}  // namespace GRAZE_NAMESPACE
