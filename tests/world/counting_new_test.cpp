#include "counting_new.hpp"

#include <atomic>
#include <cstdlib>
#include <memory_resource>
#include <new>

#include "support/catch.hpp"

namespace test {
namespace {

std::atomic<std::size_t> allocations = 0;

/// Keeps the block's true start in front of it, since not every platform has `aligned_alloc`.
void* allocate(std::size_t size, std::size_t alignment) {
    ++allocations;
    auto* start = static_cast<char*>(std::malloc(size + alignment + sizeof(void*)));
    if (start == nullptr) std::abort();
    char* block = start + sizeof(void*);
    block += (alignment - reinterpret_cast<std::uintptr_t>(block) % alignment) % alignment;
    reinterpret_cast<void**>(block)[-1] = start;
    return block;
}

void release(void* block) {
    if (block != nullptr) std::free(static_cast<void**>(block)[-1]);
}

}  // namespace

std::size_t global_allocations() { return allocations; }

}  // namespace test

void* operator new(std::size_t size) { return test::allocate(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept { return operator new(size); }
void* operator new(std::size_t size, std::align_val_t alignment) {
    return test::allocate(size, std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t)));
}
void operator delete(void* block) noexcept { test::release(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { test::release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { test::release(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
    test::release(block);
}

TEST_CASE("the count of global allocations sees the default memory resource", "[memory]") {
    const std::size_t before = test::global_allocations();
    std::pmr::memory_resource* heap = std::pmr::new_delete_resource();
    heap->deallocate(heap->allocate(100, 64), 100, 64);
    const std::size_t count = test::global_allocations() - before;
    CHECK(count == 1);
}
