#pragma once

#include <graze/fwd.hpp>
#include <graze/graze.hpp>

namespace api {

/// Reports and counts a failure.
void expect(bool holds, const char* file, int line);

inline bool is_near(float a, float b) { return graze::math::abs(a - b) < 1e-3F; }

template <graze::Vector V>
bool is_near(const V& a, const std::type_identity_t<V>& b) {
    return is_near(graze::math::distance(a, b), 0);
}

void use_core();
void use_math();
void use_shapes();
void use_queries();
void use_broadphases();
void use_world();
void use_response();
void use_authoring();
void use_polygon_clipping();
void use_deformable();
void use_cloth_in_worlds();
void use_spaces();
void use_seams_and_portals();
void use_haptics();
void use_moving_modules();
void use_debug();
void use_io();

}  // namespace api

#define EXPECT(...) api::expect(static_cast<bool>(__VA_ARGS__), __FILE__, __LINE__)
