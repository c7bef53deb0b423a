#include "plugin.hpp"

namespace plugin {
namespace {

struct Secret {};

}  // namespace

std::array<graze::AnyShape2f, 4> make_shapes() {
    const graze::Sphere2f circle{.radius = 2};
    return {circle, graze::placed(circle, {}), Dot<int>{3}, Dot<Secret>{}};
}

}  // namespace plugin
