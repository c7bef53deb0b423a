#pragma once

// A whole world as bytes, with or without its solver. Only the last stage of loading depends on the broadphase.

#include <graze/detail/io/shape_reader.hpp>
#include <graze/detail/io/stored_solver.hpp>
#include <graze/response/solver.hpp>
#include <graze/world/world.hpp>

namespace GRAZE_NAMESPACE::detail {

/// What a world and its solver store, borrowed. `Held` makes the parts const for saving.
template <int N, Scalar T, template <class> class Held>
struct StoredParts {
    Held<ColliderTable<N, T>>& colliders;
    Held<ContactTracker<N, T>>& tracker;
    Held<Array<ColliderId>>& travelled;
    Held<std::uint32_t>& updates_to_sleep;
    Held<SolverState<N, T>>* solver;  ///< May be null.

    [[nodiscard]] ByteHeader header() const {
        return ByteHeader::of<N, T>(solver != nullptr ? Content::WorldAndSolver : Content::World);
    }

    void transfer(Bytes auto& bytes, ShapeTransfer<N, T> auto& shapes) const {
        bytes(updates_to_sleep, travelled);
        Stored<ColliderTable<N, T>>::transfer(bytes, colliders, shapes);
        if (bytes.is_good()) Stored<ContactTracker<N, T>>::transfer(bytes, tracker, colliders);
        if (bytes.is_good() && solver != nullptr) Stored<SolverState<N, T>>::transfer(bytes, *solver, colliders);
        if (bytes.is_good() && solver != nullptr && bytes.goes_on(!solver->bodies.grips.empty()))
            transfer_list(bytes, solver->bodies.grips, [&](auto& grip) { bytes(grip.low, grip.high); });
    }
};

template <int N, Scalar T>
using SavedParts = StoredParts<N, T, std::add_const_t>;

template <int N, Scalar T>
using LoadedParts = StoredParts<N, T, std::type_identity_t>;

template <int N, Scalar T>
[[nodiscard]] std::optional<Error> save_world(const SavedParts<N, T>& parts, NameList<N, T> names,
                                              BufferResizer resize) {
    ByteWriter bytes(resize);
    ShapeWriter<N, T> shapes(bytes, names);
    const T rest_tolerance = parts.colliders.rest_tolerance();
    bytes(rest_tolerance);
    parts.transfer(bytes, shapes);
    return bytes.finish(parts.header());
}
GRAZE_ENTRY_POINT(save_world);

/// The parts must be new.
template <int N, Scalar T>
[[nodiscard]] std::optional<Error> load_world(std::span<const std::byte> source, NameList<N, T> names,
                                              const LoadedParts<N, T>& parts) {
    std::pmr::memory_resource* const memory = parts.colliders.memory();
    // They are never trusted, since their checks also derive the links that are not stored.
    ByteReader bytes(source, parts.header(), {memory});
    ShapeReader<N, T> shapes(bytes, names);
    T rest_tolerance{};
    bytes(rest_tolerance);
    bytes.require(rest_tolerance >= T(0), "the bytes are damaged: the rest tolerance is negative");
    if (!bytes.is_good()) return bytes.error();
    parts.colliders = ColliderTable<N, T>({.memory = memory, .rest_tolerance = rest_tolerance});
    parts.transfer(bytes, shapes);
    return bytes.finish();
}
GRAZE_ENTRY_POINT(load_world);

template <int N, Scalar T, class Phase>
struct Stored<World<N, T, Phase>> {
    using Whole = World<N, T, Phase>;

    [[nodiscard]] static std::optional<Error> save(const Whole& world, const Solver<N, T>* solver, NameList<N, T> names,
                                                   BufferResizer resize) {
        return save_world<N, T>({world.colliders_, world.tracker_, world.broadphase_.travelled_,
                                 world.updates_to_sleep_, solver != nullptr ? &solver->state_ : nullptr},
                                names, resize);
    }

    /// The targets keep their memory resources and the settings of the broadphase.
    [[nodiscard]] static Result<std::size_t> load(std::span<const std::byte> bytes, Whole& world, Solver<N, T>* solver,
                                                  NameList<N, T> names) {
        std::pmr::memory_resource* const memory = world.colliders_.memory();
        Whole fresh({.memory = memory}, world.broadphase_.blank_);
        Solver<N, T> fresh_solver({.memory = solver != nullptr ? solver->state_.impacts.memory() : memory});
        if (const std::optional<Error> error =
                load_world<N, T>(bytes, names,
                                 {fresh.colliders_, fresh.tracker_, fresh.broadphase_.travelled_,
                                  fresh.updates_to_sleep_, solver != nullptr ? &fresh_solver.state_ : nullptr}))
            return *error;
        // This fills the broadphase. It would have the loaded candidates forget their caches.
        Candidates<N, T> none(memory);
        shrink_broadphase_pass(fresh.broadphase_, fresh.colliders_, none);
        world = std::move(fresh);
        if (solver != nullptr) *solver = std::move(fresh_solver);
        return world.size();
    }
};

}  // namespace GRAZE_NAMESPACE::detail
