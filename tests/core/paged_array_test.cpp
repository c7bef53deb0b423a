#include <graze/detail/core/paged_array.hpp>
#include <memory>
#include <thread>
#include <vector>

#include "core/counting_resource.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace {

using Numbers = graze::detail::PagedArray<std::uint32_t, 7U>;

/// An array, and what it should hold.
struct Mirrored {
    Numbers array;
    std::vector<std::uint32_t> expected = std::vector<std::uint32_t>(3000, 7);

    void scribble(test::Random& random) {
        const std::uint32_t index = random.below(expected.size());
        array.writable(index) = expected[index] = random.below(1000);
    }

    [[nodiscard]] bool agrees() const {
        for (std::size_t i = 0; i < expected.size(); ++i) {
            if (array.get(i) != expected[i]) return false;
        }
        return true;
    }
};

}  // namespace

TEST_CASE("copies of a paged array are independent, on one resource or two", "[core]") {
    std::array<test::CountingResource, 2> memories;
    {
        test::Random random(1);
        std::vector<Mirrored> arrays;
        arrays.reserve(5);
        for (std::size_t i = 0; i < 5; ++i) arrays.push_back({Numbers(&memories[i / 3])});
        for (int round = 0; round < 300; ++round) {
            Mirrored& one = arrays[random.below(5)];
            const Mirrored& other = arrays[random.below(5)];
            const std::uint32_t action = random.below(12);
            if (action == 0) one = other;
            else if (action == 1) one = Mirrored(other);
            else if (action == 2) one = {Numbers(one.array.memory())};
            else if (action == 3) one.array.shrink_to_fit();
            else one.scribble(random);
            REQUIRE(std::ranges::all_of(arrays, &Mirrored::agrees));
        }
        CHECK(arrays[0].array.memory() == memories.data());
        arrays.erase(arrays.begin() + 3, arrays.end());
        CHECK(memories[1].bytes_in_use == 0);
    }
    CHECK(memories[0].bytes_in_use == 0);
}

TEST_CASE("a ring of copies of a paged array stops allocating", "[core]") {
    test::CountingResource memory;
    Numbers live(&memory);
    live.extend(100000);
    const std::size_t whole = memory.bytes_in_use;
    std::vector<Numbers> ring(4, live);
    std::size_t warm = 0;
    for (std::size_t frame = 0; frame < 100; ++frame) {
        if (frame == 20) warm = memory.allocations;
        live.writable(frame * 1000) = 1;
        if (frame % 8 == 7) live = ring[(frame + 2) % 4];
        ring[frame % 4] = live;
    }
    CHECK(memory.allocations == warm);
    CHECK(memory.bytes_in_use < whole + whole / 10);
}

TEST_CASE("a paged array destroys its items with the last copy that has them", "[core]") {
    const auto token = std::make_shared<int>();
    graze::detail::PagedArray<std::shared_ptr<int>> live(std::pmr::get_default_resource());
    live.writable(3) = token;
    auto saved = live;
    live.writable(3) = nullptr;
    CHECK(token.use_count() == 2);
    saved = live;
    CHECK(token.use_count() == 1);
}

TEST_CASE("copies of a paged array are written and assigned on different threads", "[core][threads]") {
    Mirrored first{Numbers(std::pmr::get_default_resource())};
    first.array.extend(first.expected.size());
    Mirrored second = first;
    const auto work = [](Mirrored& own, std::uint64_t seed) {
        test::Random random(seed);
        Mirrored saved = own;
        for (int round = 0; round < 2000; ++round) {
            own.scribble(random);
            if (round % 3 == 0) saved = own;
            if (round % 7 == 0) own = saved;
        }
    };
    std::thread other(work, std::ref(second), 1U);
    work(first, 2);
    other.join();
    CHECK((first.agrees() && second.agrees()));
}
