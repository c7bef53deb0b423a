#pragma once

#include <cstddef>
#include <graze/core/config.hpp>
#include <iterator>

namespace GRAZE_NAMESPACE {

/// Borrows values that lie `stride` bytes apart, such as the positions in an interleaved vertex buffer:
/// `StridedSpan(&vertices[0].position, vertices.size(), sizeof(Vertex))`. Each must be aligned as a `V`.
template <class V>
class StridedSpan {
public:
    class Iterator {
    public:
        using value_type = V;
        using difference_type = std::ptrdiff_t;
        using iterator_category = std::forward_iterator_tag;

        Iterator() = default;
        Iterator(const V* first, std::size_t stride, std::size_t index)
            : first_(static_cast<const std::byte*>(static_cast<const void*>(first))), stride_(stride), index_(index) {}

        const V& operator*() const {
            return *static_cast<const V*>(static_cast<const void*>(first_ + index_ * stride_));
        }

        Iterator& operator++() {
            ++index_;
            return *this;
        }
        Iterator operator++(int) {
            const Iterator before = *this;
            ++index_;
            return before;
        }

        friend bool operator==(const Iterator&, const Iterator&) = default;

    private:
        const std::byte* first_ = nullptr;
        std::size_t stride_ = 0;
        std::size_t index_ = 0;
    };

    StridedSpan(const V* first, std::size_t count, std::size_t stride)
        : first_(first), count_(count), stride_(stride) {}

    [[nodiscard]] std::size_t size() const { return count_; }
    [[nodiscard]] Iterator begin() const { return {first_, stride_, 0}; }
    [[nodiscard]] Iterator end() const { return {first_, stride_, count_}; }

private:
    const V* first_;
    std::size_t count_;
    std::size_t stride_;
};

}  // namespace GRAZE_NAMESPACE
