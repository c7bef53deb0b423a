#pragma once

#include <algorithm>
#include <graze/detail/core/array.hpp>
#include <graze/response/material.hpp>

namespace GRAZE_NAMESPACE::detail {

/// What the `material` numbers of colliders and parts stand for.
template <Scalar T>
class MaterialTable {
public:
    explicit MaterialTable(std::pmr::memory_resource* memory) : entries_(memory) {}

    [[nodiscard]] GRAZE_INLINE const ContactMaterial<T>& find(std::uint32_t number,
                                                              const ContactMaterial<T>& otherwise) const {
        const std::size_t place = place_of(number);
        // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): callers pass the solver's own options
        return place < entries_.size() && entries_[place].number == number ? entries_[place].surface : otherwise;
    }

    [[nodiscard]] GRAZE_INLINE ContactMaterial<T> between(std::uint32_t a, std::uint32_t b, const auto& options) const {
        return combine(find(a, options.material), find(b, options.material), options.rules);
    }

    void set(std::uint32_t number, const ContactMaterial<T>& surface) {
        const std::size_t place = place_of(number);
        if (place == entries_.size() || entries_[place].number != number) {
            entries_.push_back({number});
            std::rotate(entries_.begin() + place, entries_.end() - 1, entries_.end());
        }
        entries_[place].surface = surface;
    }

private:
    template <class>
    friend struct Stored;

    struct Entry {
        std::uint32_t number = 0;
        ContactMaterial<T> surface{};
    };

    [[nodiscard]] GRAZE_INLINE std::size_t place_of(std::uint32_t number) const {
        const auto is_before = [&](const Entry& entry) { return entry.number < number; };
        return static_cast<std::size_t>(std::partition_point(entries_.begin(), entries_.end(), is_before) -
                                        entries_.begin());
    }

    Array<Entry> entries_;  // In the order of their numbers.
};

}  // namespace GRAZE_NAMESPACE::detail
