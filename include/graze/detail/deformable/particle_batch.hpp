#pragma once

#include <atomic>
#include <graze/core/executor.hpp>
#include <graze/detail/deformable/particle_errors.hpp>
#include <graze/detail/deformable/particle_mover.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The type of a world's points.
template <class W>
using PointOf = decltype(std::declval<const W&>().options(ColliderId{}).pose.position);

/// Checks a batch of particles, and then moves it. Returns how many met a collider.
template <int N, Scalar T>
Result<std::size_t> move_batch(const CharacterScene<N, T>& scene, std::span<Vec<N, T>> positions,
                               std::span<Vec<N, T>> velocities, T time_step, const ParticleOptions<N, T>& options,
                               ExecutorRef executor) {
    if (const std::optional<Error> error = find_bad_step(time_step, options)) return *error;
    if (const std::optional<Error> error = find_bad_particle<N, T>(positions, velocities, time_step)) return *error;
    if (!options.hits.empty() && options.hits.size() != positions.size()) {
        return Error(ErrorCode::BadCount, "there is room for {} hits of {} particles", options.hits.size(),
                     positions.size());
    }
    ImpulseRow<N, T>* rows = nullptr;
    if (options.impulses != nullptr) {
        ImpulseRecord<N, T>& record = Internals::pointer_of(*options.impulses);
        record.rows.resize(positions.size(), {});
        record.mass = options.mass;
        rows = record.rows.data();
    }

    // The particles of a block share their searches. The blocks are the same for any executor, and so are the bits.
    constexpr std::size_t block_size = 512;
    std::atomic<std::size_t> count = 0;
    const auto move_block = [&](std::size_t block) {
        ParticleMover<N, T> mover(scene, time_step, options);
        std::size_t met = 0;
        for (std::size_t i = block * block_size; i < std::min((block + 1) * block_size, positions.size()); ++i) {
            met +=
                std::size_t{mover.move(positions[i], velocities[i], options.hits.empty() ? nullptr : &options.hits[i],
                                       rows != nullptr ? rows + i : nullptr)};
        }
        count.fetch_add(met, std::memory_order_relaxed);
    };
    executor.parallel_for((positions.size() + block_size - 1) / block_size, 1,
                          [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                              for (std::size_t block = begin; block < end; ++block) move_block(block);
                          });
    return count.load();
}

}  // namespace GRAZE_NAMESPACE::detail
