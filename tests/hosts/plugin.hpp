#pragma once

#include <array>
#include <graze/shapes/any_shape.hpp>
#include <graze/shapes/placed.hpp>
#include <graze/shapes/support_shape.hpp>

namespace plugin {

template <class Tag>
struct Dot {
    float x = 0;

    [[nodiscard]] graze::Vec2f support(const graze::Vec2f& /*direction*/) const { return {x, 0}; }
};

/// A circle, a placed circle, a `Dot<int>`, and a dot whose tag is the library's own.
__attribute__((visibility("default"))) std::array<graze::AnyShape2f, 4> make_shapes();

}  // namespace plugin
