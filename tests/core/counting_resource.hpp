#pragma once

#include <cstddef>
#include <memory_resource>

namespace test {

/// The heap, with a tally.
class CountingResource : public std::pmr::memory_resource {
public:
    std::size_t allocations = 0;
    std::size_t bytes_in_use = 0;

private:
    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        ++allocations;
        bytes_in_use += bytes;
        return std::pmr::new_delete_resource()->allocate(bytes, alignment);
    }

    void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
        bytes_in_use -= bytes;
        std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
    }

    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace test
