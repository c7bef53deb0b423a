#include <algorithm>
#include <graze/shapes/mesh.hpp>

#include "fuzz/input.hpp"

namespace {

using namespace graze;
using test::expect;

template <Scalar T>
void check_mesh(test::FuzzInput& input) {
    const auto vertices = input.points<3, T>(input.byte());
    std::vector<std::uint16_t> indices;
    while (!input.empty()) indices.push_back(input.byte());

    const auto mesh = Mesh<3, T>::from_triangles(vertices, indices);
    const bool valid = !indices.empty() && indices.size() % 3 == 0 && std::ranges::max(indices) < vertices.size() &&
                       !detail::find_bad_point<3, T>(vertices);
    expect(mesh.has_value() == valid, "only bad input is refused");
    if (!mesh) return;

    const detail::MeshData<T>& data = detail::Internals::of(*mesh);
    expect(mesh->triangle_count() == indices.size() / 3, "every triangle is kept");
    for (std::size_t i = 0; i < indices.size(); i += 7) {
        const Vec<3, T>& corner = vertices[indices[i]];
        expect(data.contains(corner), "a corner is on the mesh");
        const auto hit = data.raycast({.origin = vertices[0], .direction = corner - vertices[0], .max_t = T(2)});
        expect(!hit || (hit->part < mesh->triangle_count() && math::is_within(hit->t, T(2))), "a hit makes sense");
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    test::FuzzInput input(data, size);
    input.with_scalar([&]<Scalar T>(T /*zero*/) { check_mesh<T>(input); });
    return 0;
}
