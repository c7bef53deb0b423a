#pragma once

#include <algorithm>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/io/shape_types.hpp>
#include <graze/detail/proxy/proxy_checksum.hpp>

namespace GRAZE_NAMESPACE {
namespace detail {

template <int N, Scalar T>
struct NamedShape {
    std::uint64_t key;
    AnyShape<N, T> shape;

    /// These take bare shapes of its type. Shapes that are the same have the same checksum.
    std::uint64_t (*checksum_of)(const ShapeView&);
    bool (*are_same)(const ShapeView&, const ShapeView&);

    [[nodiscard]] ShapeView view() const { return without_erasure(view_of(shape)); }
};

}  // namespace detail

/// Shapes that both the saver and the loader have, under keys of your own. The bytes then hold the key in place of the
/// shape, wherever that appears. It is the only way to save a shape of your own type.
///
/// A built-in shape is known by its content, so one that was edited since is stored in full. One of your own is known
/// by its type, its geometry, and its `==` if it has one.
template <int N, Scalar T>
class ShapeNames {
public:
    explicit ShapeNames(std::pmr::memory_resource* memory = detail::default_memory()) : data_(memory) {}

    /// Keeps a copy of the shape, which shares its geometry, or borrows a `std::cref`. False, with nothing changed, if
    /// the key is taken, if the shape is placed, scaled or rounded, or if it is one of your own inside an `AnyShape`.
    template <ShapeIn<N, T> S>
    bool add(std::uint64_t key, const S& shape) {
        using Bare = std::remove_cvref_t<std::unwrap_reference_t<S>>;
        const detail::ShapeView view = detail::without_erasure(detail::view_of(shape));
        const bool is_hidden = std::same_as<Bare, AnyShape<N, T>> && view.own_type.mark != nullptr;
        const auto* const place =
            std::partition_point(data_.begin(), data_.end(), [&](const auto& entry) { return entry.key < key; });
        if (view.wrapper != detail::Wrapper::Bare || is_hidden || (place != data_.end() && place->key == key))
            return false;

        const std::ptrdiff_t index = place - data_.begin();
        data_.push_back({key, shape, checksum_of<Bare>, are_same<Bare>});
        std::rotate(data_.begin() + index, data_.end() - 1, data_.end());
        return true;
    }

private:
    friend struct detail::Internals;

    template <Shape S>
    static std::uint64_t checksum_of(const detail::ShapeView& view) {
        std::uint64_t checksum = 0;
        const auto find = [&](const auto& shape) { checksum = detail::proxy_checksum<N, T>(detail::proxy_of(shape)); };
        if constexpr (std::same_as<S, AnyShape<N, T>>)
            detail::with_bare_type<N, T>(view.type,
                                         [&]<class Bare>(std::type_identity<Bare>) { find(view.as<Bare>()); });
        else find(view.as<S>());
        return checksum;
    }

    template <Shape S>
    static bool are_same([[maybe_unused]] const detail::ShapeView& a, [[maybe_unused]] const detail::ShapeView& b) {
        if constexpr (std::equality_comparable<S>) return a.as<S>() == b.as<S>();
        else return true;
    }

    detail::Array<detail::NamedShape<N, T>> data_;  // In the order of their keys.
};

GRAZE_ALIASES(ShapeNames);

}  // namespace GRAZE_NAMESPACE
