// Built with FMA instructions where there are any. Fused, one of the two products would keep its rounding error.

#include <graze/math/vec.hpp>

int main() {
    const volatile float x = 0.1F;
    const volatile float y = 0.7F;
    return graze::math::cross(graze::Vec2f(+x, +y), graze::Vec2f(+x, +y)) == 0 ? 0 : 1;
}
