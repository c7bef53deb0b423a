#pragma once

#include <cstddef>
#include <memory_resource>
#include <new>

namespace test {

/// The heap, which refuses one chosen allocation.
class FailingResource : public std::pmr::memory_resource {
public:
    /// Lets this many more allocations pass, and throws at the next.
    void fail_after(std::size_t count) { calls_left_ = count + 1; }
    void never_fail() { calls_left_ = 0; }

private:
    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        const bool fails = calls_left_ == 1;
        calls_left_ -= calls_left_ > 0 ? 1 : 0;
        if (fails) throw std::bad_alloc();
        return std::pmr::new_delete_resource()->allocate(bytes, alignment);
    }

    void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
        std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
    }

    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

    std::size_t calls_left_ = 0;
};

/// Calls `job` until it succeeds. The first call fails at its first allocation, the second at its second, and so on.
/// Calls `after_failure` in between, and returns the number of failures.
inline std::size_t persist(FailingResource& memory, const auto& job, const auto& after_failure) {
    for (std::size_t failures = 0;; ++failures) {
        memory.fail_after(failures);
        try {
            job();
            memory.never_fail();
            return failures;
        } catch (const std::bad_alloc&) {
            after_failure();
        }
    }
}

}  // namespace test
