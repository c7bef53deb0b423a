#include "plugin.hpp"

namespace plugin {
namespace {

/// It has the name of the library's, and is another type.
struct Secret {};

}  // namespace
}  // namespace plugin

int main() {
    using graze::Sphere2f;
    const auto [circle, placed, dot, secret] = plugin::make_shapes();
    const bool finds = circle.get_if<Sphere2f>() != nullptr && circle.get_if<Sphere2f>()->radius == 2 &&
                       placed.get_if<graze::Placed<Sphere2f>>() != nullptr && dot.get_if<plugin::Dot<int>>() != nullptr;
    const bool mistakes =
        placed.get_if<Sphere2f>() != nullptr || secret.get_if<plugin::Dot<plugin::Secret>>() != nullptr;
    return finds && !mistakes ? 0 : 1;
}
