#pragma once

#include <graze/core/config.hpp>

namespace GRAZE_NAMESPACE::detail {

/// For sorting plain numbers. With the default order, a linker could swap that sort for one from another file, which
/// may be unoptimised, or give another file the one that was built for AVX2.
struct Ascending {
    template <class Value>
    [[nodiscard]] GRAZE_INLINE constexpr bool operator()(const Value& a, const Value& b) const {
        return a < b;
    }
};

}  // namespace GRAZE_NAMESPACE::detail
