#pragma once

#include <graze/detail/character/move_proxy.hpp>
#include <graze/world/collider.hpp>

namespace GRAZE_NAMESPACE {

/// What `move_character` asks of a world. A `World`, a `WrappedWorld`, a `PortalWorld` and what derives from them are
/// read directly. In any other, platforms carry a character, but walls push it only by their overlap, and rising ground
/// does not lift it.
template <class W, int N, class T>
concept CharacterWorld = requires(const W& world, ColliderId id, const Aabb<N, T>& box) {
    world.for_each_overlap(box, FunctionRef<void(ColliderId)>{});
    { world.contains(id) } -> std::convertible_to<bool>;
    { world.options(id) } -> std::convertible_to<ColliderOptions<N, T>>;
    { world.shape(id) } -> std::same_as<const AnyShape<N, T>&>;
};

/// Moves a convex shape, whose origin is at `position`, by as much of `displacement` as the world allows. Gravity and
/// jumps are part of the displacement; while that rises, the character is not grounded. It changes nothing in the
/// world and allocates nothing. Sensors never block it; if it has a collider of its own, have the filter ignore that.
///
/// It is `refused` for a shape that is not convex and bounded, a NaN, a zero `up`, a negative length, a slope outside
/// 0 to pi / 2, and beyond `max_coordinate`.
template <Shape S, CharacterWorld<dimension_of<S>, ScalarOf<S>> W, ColliderFilter Filter = QueryFilter>
[[nodiscard]] CharacterStep<dimension_of<S>, ScalarOf<S>> move_character(
    const W& world, const S& shape, const VecOf<S>& position, const VecOf<S>& displacement,
    const CharacterOptions<dimension_of<S>, ScalarOf<S>>& options = {}, Filter&& filter = {}) {
    using T = ScalarOf<S>;
    constexpr int n = dimension_of<S>;
    CharacterStep<n, T> step;
    detail::CharacterAccess::with_scene<n, T>(world, filter, [&](const detail::CharacterScene<n, T>& scene) {
        detail::move_proxy<n, T>(scene, detail::proxy_of(shape), position, displacement, options, step);
    });
    return step;
}

/// Whether a character of this shape overlaps nothing solid at `position`: whether there is room to stand up from a
/// crouch, say. It may touch, and one-way platforms take no room. False for input that `move_character` would refuse.
template <Shape S, CharacterWorld<dimension_of<S>, ScalarOf<S>> W, ColliderFilter Filter = QueryFilter>
[[nodiscard]] bool character_fits(const W& world, const S& shape, const VecOf<S>& position,
                                  const CharacterOptions<dimension_of<S>, ScalarOf<S>>& options = {},
                                  Filter&& filter = {}) {
    using T = ScalarOf<S>;
    constexpr int n = dimension_of<S>;
    bool fits = false;
    detail::CharacterAccess::with_scene<n, T>(world, filter, [&](const detail::CharacterScene<n, T>& scene) {
        fits = detail::proxy_fits<n, T>(scene, detail::proxy_of(shape), position, options);
    });
    return fits;
}

/// \cond
template <Shape S, class W, ColliderFilter Filter = QueryFilter>
    requires(!CharacterWorld<W, dimension_of<S>, ScalarOf<S>>)
CharacterStep<dimension_of<S>, ScalarOf<S>> move_character(
    const W& /*world*/, const S& /*shape*/, const VecOf<S>& /*position*/, const VecOf<S>& /*displacement*/,
    const CharacterOptions<dimension_of<S>, ScalarOf<S>>& /*options*/ = {}, Filter&& /*filter*/ = {}) {
    static_assert(sizeof(W) == 0, "graze: the world is no CharacterWorld of the dimension and scalar of the shape");
    return {};
}
/// \endcond

}  // namespace GRAZE_NAMESPACE
