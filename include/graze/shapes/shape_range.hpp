#pragma once

#include <graze/shapes/shape.hpp>
#include <iterator>
#include <type_traits>

namespace GRAZE_NAMESPACE {

/// Shapes of one type that can be indexed: a span, a vector, or a view that looks them up elsewhere.
template <class R>
concept ShapeRange = requires(const R& shapes) {
    { std::ranges::begin(shapes) } -> std::random_access_iterator;
    requires Shape<std::remove_cvref_t<decltype(*std::ranges::begin(shapes))>>;
    std::ranges::size(shapes);
};

}  // namespace GRAZE_NAMESPACE
