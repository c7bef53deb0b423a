#pragma once

#include <graze/detail/core/array.hpp>

namespace GRAZE_NAMESPACE::detail {

/// An array that is of use only within an update or a step, so that a snapshot need not copy it.
template <class Item>
struct Scratch : Array<Item> {
    using Array<Item>::Array;
    Scratch(const Scratch& other) : Array<Item>(other.memory()) {}
    Scratch(Scratch&& other) noexcept = default;
    // NOLINTNEXTLINE(cert-oop54-cpp): it keeps its own capacity, and copies nothing
    Scratch& operator=(const Scratch& /*other*/) { return *this; }
    Scratch& operator=(Scratch&& other) noexcept = default;
    ~Scratch() = default;
};

}  // namespace GRAZE_NAMESPACE::detail
