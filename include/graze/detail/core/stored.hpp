#pragma once

#include <cstddef>
#include <graze/core/config.hpp>

namespace GRAZE_NAMESPACE::detail {

/// How a type is saved and loaded; detail/io/ has one for each. A class whose state is private befriends it.
template <class Value>
struct Stored;

/// What an array of these is allocated at. A type that may lie in a user's bytes demands less than it prefers.
template <class Item>
inline constexpr std::size_t best_alignment = [] {
    if constexpr (requires { Item::preferred_alignment; }) return Item::preferred_alignment;
    else return alignof(Item);
}();

}  // namespace GRAZE_NAMESPACE::detail
