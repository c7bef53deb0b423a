#pragma once

#include <array>
#include <atomic>
#include <concepts>
#include <graze/core/config.hpp>

namespace GRAZE_NAMESPACE {

/// Hands snapshots of a scene from one thread to one other, and neither ever waits: a triple buffer.
/// All copying and freeing happens on the thread that publishes.
template <std::copyable Scene>
class SceneBuffer {
public:
    explicit SceneBuffer(const Scene& first = Scene()) : slots_{first, first, first} {}

    /// For the game's thread.
    void publish(const Scene& scene) {
        slots_[written_] = scene;
        // Each thread owns one slot, and swaps it with the third. Release hands over what was written; acquire makes
        // sure that the other thread has finished with the slot that comes back.
        written_ = waiting_.exchange(written_ | fresh, std::memory_order_acq_rel) & ~fresh;
    }

    /// For the device's thread: the last scene that was published. It stays as it is until the next call.
    [[nodiscard]] const Scene& latest() {
        if ((waiting_.load(std::memory_order_relaxed) & fresh) != 0)
            read_ = waiting_.exchange(read_, std::memory_order_acq_rel) & ~fresh;
        return slots_[read_];
    }

private:
    static_assert(std::atomic<unsigned>::is_always_lock_free);
    static constexpr unsigned fresh = 4;  // Marks a waiting slot that the reader has not seen.

    std::array<Scene, 3> slots_;
    unsigned written_ = 0;
    std::atomic<unsigned> waiting_ = 1;
    unsigned read_ = 2;
};

}  // namespace GRAZE_NAMESPACE
