#pragma once

#include <cstddef>

namespace test {

/// How often the global `new` has been called, by any thread.
std::size_t global_allocations();

}  // namespace test
