#pragma once

// The top of a one-way tile, which is those of its faces that look up, and whether a shape is on or above that.
//
//         +---+
//         | A |     +---+          A has sunk in a little, as a body at rest does, and is held.
//     ====+---+=====| B |====      B is on its way through.
//                   +---+
//
// A query goes by the present pose alone. But a solver's body that tumbles may dig in deep for a step or two, so a tile
// that it has just stood on holds it until its middle is through. The manifolds of its pairs are all the state needed.

#include <graze/detail/composite/faces_at.hpp>
#include <graze/detail/composite/own_bounds.hpp>
#include <graze/detail/convex/fast_path.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A face looks up if it is no steeper than about 84 degrees. The rest are sides.
template <Scalar T>
inline constexpr T cos_steepest_top = constant<T>(0.1);

/// A convex part of a shape that meets one-way tiles.
template <int N, Scalar T>
struct Rider {
    const ConvexProxy<N, T>& proxy;
    const ShapeProxy<N, T>& whole;

    [[nodiscard]] T height_along(const Vec<N, T>& up) const {
        return math::dot(support(proxy, up) - support(proxy, -up), up);
    }

    /// How deep it may be in a tile that it has not stood on, and still be held. That is well over what a body at rest
    /// sinks in, and well short of halfway.
    [[nodiscard]] GRAZE_OWN_COPY T entry_depth(const Part<N, T>& tile) const {
        const Vec<N, T> half_extents = own_extents(whole);
        const T tile_size = math::max_component(core_bounds(tile.proxy).half_extents());
        const T by_width = math::min_component(half_extents) / T(4);
        const T by_length = math::max_component(half_extents) / T(32);  // A thin body's slop follows its length.
        const T for_specks = tile_size / T(128);                        // They sink in by more than their size.
        const T rounding = tolerance::placement(tile_size, math::max_abs(tile.proxy.origin)) * clear_tolerances<T>;
        // However large it is, it is not pulled up by more than the size of a tile.
        return math::max(math::min(math::max(by_width, by_length), tile_size * T(2)), math::max(for_specks, rounding));
    }

    /// Whether the top of the tile lies in the plane of a foothold.
    [[nodiscard]] bool has_stood_on(const Part<N, T>& tile, T slack) const {
        if (whole.footholds == nullptr) return false;
        const Vec<N, T> up = one_way_up(tile);
        for (const Foothold<N, T>& plane : *whole.footholds) {
            const T height = math::dot(support(tile.proxy, plane.normal) - plane.point, plane.normal);
            if (math::dot(plane.normal, up) >= cos_steepest_top<T> && math::abs(height) <= slack + plane.drift)
                return true;
        }
        return false;
    }

    /// How deep it may be in a tile and still be held. It is no half-space.
    [[nodiscard]] GRAZE_OWN_COPY GRAZE_NOINLINE T max_depth(const Part<N, T>& tile) const {
        const T usual = entry_depth(tile);
        if (!has_stood_on(tile, usual)) return usual;
        return usual + math::max(height_along(one_way_up(tile)) * half<T>, math::min_component(own_extents(whole)));
    }
};

template <int N, Scalar T>
struct OneWayTop {
    Vec<N, T> normal{};      ///< Of the face whose plane the shape is least far behind.
    T depth = unbounded<T>;  ///< How far that is.
    T least_lean{1};         ///< The cosine of the steepest face.

    /// `other` is no half-space.
    [[nodiscard]] GRAZE_OWN_COPY GRAZE_NOINLINE static OneWayTop of(const Part<N, T>& tile,
                                                                    const ConvexProxy<N, T>& other) {
        OneWayTop top;
        const Vec<N, T> up = one_way_up(tile);
        for_each_face_normal(tile.proxy, up, [&](const Vec<N, T>& face) {
            const T lean = math::dot(face, up);
            if (lean < cos_steepest_top<T>) return;
            top.least_lean = math::min(top.least_lean, lean);
            const T behind = math::dot(support(tile.proxy, face) - support(other, -face), face);
            if (behind >= top.depth) return;
            top.normal = face;
            top.depth = behind;
        });
        return top;
    }

    /// Whether a unit normal out of the tile is one with which it holds things. On an edge, that is up to 45 degrees
    /// from `up`, or as steep as the top is. What meets the edge more from the side than from above passes.
    [[nodiscard]] bool admits(const Vec<N, T>& direction, const Vec<N, T>& up) const {
        constexpr T cos_45_degrees = constant<T>(0.7);
        constexpr T normal_error = constant<T>(0.01);  // Of a contact that was found by iteration.
        return math::dot(direction, up) >= math::min(cos_45_degrees, least_lean - normal_error);
    }
};

/// Whether a rider that reaches below the top may lean on an edge of it. With its middle below too, it has come from
/// the side, unless it is tipping over that edge.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY bool may_lean_on_edge(const Rider<N, T>& rider, const Part<N, T>& tile,
                                                   const OneWayTop<N, T>& top) {
    return top.depth <= rider.height_along(top.normal) * half<T> || rider.has_stood_on(tile, rider.entry_depth(tile));
}

/// Whether all of the rider is above the plane of a face of the tile's top, but for what it may sink in.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY bool is_above(const Rider<N, T>& rider, const Part<N, T>& tile) {
    return rider.proxy.kind != CoreKind::HalfSpace &&
           OneWayTop<N, T>::of(tile, rider.proxy).depth <= rider.max_depth(tile);
}

}  // namespace GRAZE_NAMESPACE::detail
