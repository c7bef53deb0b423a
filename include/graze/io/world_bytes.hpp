#pragma once

// Worlds as bytes, for saved games and for players who join late.

#include <graze/detail/io/stored_world.hpp>
#include <graze/io/shape_bytes.hpp>

namespace GRAZE_NAMESPACE {

/// All of a world and its solver, at any point between two calls: ids, contacts, events, sleep, warm starts and pending
/// edits. Fails on a shape of your own type that is not among the `names`, and if the solver is another world's.
template <int N, Scalar T, class Phase>
[[nodiscard]] Result<std::vector<std::byte>> try_save(const World<N, T, Phase>& world, const Solver<N, T>& solver,
                                                      const ShapeNames<N, T>& names = ShapeNames<N, T>()) {
    return detail::bytes_from([&](detail::BufferResizer resize) {
        return detail::Stored<World<N, T, Phase>>::save(world, &solver, detail::list_of(&names), resize);
    });
}

template <int N, Scalar T, class Phase>
[[nodiscard]] Result<std::vector<std::byte>> try_save(const World<N, T, Phase>& world,
                                                      const ShapeNames<N, T>& names = ShapeNames<N, T>()) {
    return detail::bytes_from([&](detail::BufferResizer resize) {
        return detail::Stored<World<N, T, Phase>>::save(world, nullptr, detail::list_of(&names), resize);
    });
}

/// The same two, but where those fail these abort with the message.
template <int N, Scalar T, class Phase>
[[nodiscard]] std::vector<std::byte> save(const World<N, T, Phase>& world, const Solver<N, T>& solver,
                                          const ShapeNames<N, T>& names = ShapeNames<N, T>()) {
    return *try_save(world, solver, names);
}

template <int N, Scalar T, class Phase>
[[nodiscard]] std::vector<std::byte> save(const World<N, T, Phase>& world,
                                          const ShapeNames<N, T>& names = ShapeNames<N, T>()) {
    return *try_save(world, names);
}

/// Replaces a world and its solver, and returns the number of colliders. The same calls then give the same ids, events
/// and bits as in the original, with any broadphase. They keep their memory resources. After an error, which is one of
/// those of loading a shape, both are unchanged.
template <int N, Scalar T, class Phase>
Result<std::size_t> load(std::span<const std::byte> bytes, World<N, T, Phase>& world, Solver<N, T>& solver,
                         const ShapeNames<N, T>& names = ShapeNames<N, T>()) {
    return detail::Stored<World<N, T, Phase>>::load(bytes, world, &solver, detail::list_of(&names));
}

template <int N, Scalar T, class Phase>
Result<std::size_t> load(std::span<const std::byte> bytes, World<N, T, Phase>& world,
                         const ShapeNames<N, T>& names = ShapeNames<N, T>()) {
    return detail::Stored<World<N, T, Phase>>::load(bytes, world, nullptr, detail::list_of(&names));
}

}  // namespace GRAZE_NAMESPACE
