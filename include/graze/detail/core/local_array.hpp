#pragma once

#include <graze/core/inline_vector.hpp>
#include <graze/detail/core/array.hpp>

namespace GRAZE_NAMESPACE::detail {

/// An array for the length of one call. It starts on the stack, and allocates only past `Capacity` items.
template <class Item, std::size_t Capacity>
class GRAZE_OWN_COPY LocalArray {
public:
    explicit LocalArray(std::pmr::memory_resource* memory) : many_(memory) {}

    void push_back(const Item& item) {
        if (!few_.full()) return few_.push_back(item);
        if (many_.empty()) many_.append(few_);
        many_.push_back(item);
    }

    /// Valid until the next `push_back`.
    [[nodiscard]] std::span<Item> items() { return many_.empty() ? std::span<Item>(few_) : std::span<Item>(many_); }

private:
    InlineVector<Item, Capacity> few_;
    Array<Item> many_;
};

}  // namespace GRAZE_NAMESPACE::detail
