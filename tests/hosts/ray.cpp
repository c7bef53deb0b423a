// Compiled twice, with different flags. CAST names the function.

#include <graze/queries/raycast.hpp>
#include <graze/shapes/mesh.hpp>

#ifndef CAST
#define CAST cast
#endif

float CAST() {
    const auto mesh = *graze::Mesh3f::from_triangles({{0, 0, 0}, {4, 0, 0}, {0, 0, 4}}, {0, 1, 2});
    return graze::raycast({.origin = {1, 2, 1}, .direction = {0, -1, 0}}, mesh).value_or(graze::Hit3f{}).t;
}
