#pragma once

// Bytes that were altered and given a new checksum. A loader must refuse them, or give something that is safe to use.

#include <memory_resource>

#include "io/samples.hpp"

namespace test::samples {

/// Changes the bytes after the header at `place`, in a way that `kind` picks.
inline void alter(Buffer& bytes, std::size_t place, std::uint8_t kind, std::uint8_t value) {
    constexpr std::array<std::uint32_t, 8> words{0,          1,          UINT32_MAX, 0x7FFFFFFF,
                                                 0x80000000, 0x7F7FFFFF, 0x4E000000, 0x00010000};
    std::byte* const target = bytes.data() + 32 + place % (bytes.size() - 32);
    const auto room = static_cast<std::size_t>(bytes.data() + bytes.size() - target);
    switch (kind % 4) {
        case 0: *target = std::byte{value}; break;
        case 1: *target ^= std::byte{1} << value % 8; break;
        case 2: *target = static_cast<std::byte>(std::to_integer<int>(*target) + value % 5 - 2); break;
        default: std::memcpy(target, &words[value % words.size()], std::min(room, sizeof(words[0])));
    }
    reseal(bytes);
}

/// Aborts if a load takes more than its bytes can justify.
class Allowance final : public std::pmr::memory_resource {
public:
    void limit_to(std::size_t byte_count) { left_ = 40 * byte_count + 400'000; }
    void lift() { left_ = SIZE_MAX; }

private:
    void* do_allocate(std::size_t size, std::size_t alignment) override {
        if (size > left_) detail::fail("a load allocated more than its bytes can justify");
        left_ -= size;
        return std::pmr::new_delete_resource()->allocate(size, alignment);
    }
    void do_deallocate(void* block, std::size_t size, std::size_t alignment) override {
        std::pmr::new_delete_resource()->deallocate(block, size, alignment);
    }
    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

    std::size_t left_ = SIZE_MAX;
};

/// True if they load.
template <class S>
bool try_forged_shape(const Buffer& bytes, bool borrows) {
    using Any = AnyShape<S::dimension, typename S::Scalar>;
    Allowance memory;
    memory.limit_to(bytes.size());
    const Result<Any> shape = borrows ? view<Any>(bytes, {.memory = &memory}) : load<Any>(bytes, {.memory = &memory});
    memory.lift();
    if (!shape) return false;
    if (!load<Any>(save(*shape))) detail::fail("a shape that was loaded cannot be saved and loaded again");
    // A shape that no world would take, such as a sphere of negative radius, is bad input however it came about.
    if (!detail::find_shape_error(detail::proxy_of(*shape))) answers(edited(*shape), 3);
    return true;
}

template <class S>
bool try_forged_world(const Buffer& bytes) {
    Allowance memory;
    Game<S> game{decltype(game.world)(&memory), decltype(game.solver)({.memory = &memory})};
    memory.limit_to(bytes.size());
    const bool is_loaded = load(bytes, game.world, game.solver).has_value();
    memory.lift();
    if (!is_loaded && game.world.size() + game.solver.size() > 0)
        detail::fail("a load that failed has changed its target");
    for (int phase = 0; is_loaded && phase < 12; ++phase) game.advance(2 + phase);
    static_cast<void>(game.checksum());
    return is_loaded;
}

/// Saved with edits pending, and with bodies both awake and asleep.
template <class S>
Buffer small_world() {
    auto game = Game<S>::start(6);
    for (int phase = 0; phase < 250; ++phase) game.advance(phase);
    Random random(5);
    game.drop(random, 0);
    return save(game.world, game.solver);
}

}  // namespace test::samples
