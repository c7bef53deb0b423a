#include <graze/shapes/convex_hull.hpp>

#include "fuzz/input.hpp"

namespace {

using namespace graze;
using test::expect;

template <int N, Scalar T>
void check_hull(const std::vector<Vec<N, T>>& points) {
    const auto hull = ConvexHull<N, T>::from_points(points);
    expect(hull.has_value() == (!points.empty() && !detail::find_bad_point<N, T>(points)), "only bad input is refused");
    if (!hull) return;

    const detail::Polytope<N, T>& data = detail::Internals::of(*hull);
    const Aabb<N, T> bounds = detail::bounds_of_points<N, T>(points);
    const T slack = detail::tolerance::length(math::length(bounds.max - bounds.min) + math::max_abs(bounds.max));
    expect(data.bounds.padded(slack).encloses(bounds), "the hull reaches as far as its points");
    expect(math::is_finite(data.moments.center) && data.moments.volume >= T(0), "the moments make sense");
    if (N == 3 && data.rank >= 2) {
        expect(data.vertices.size() + data.face_count == data.edges.size() + 2, "the faces close up");
    }
    for (std::size_t face = 0; face < data.face_count; ++face) {
        const Vec<N, T> normal = data.normal(face);
        expect(math::abs(math::length(normal) - T(1)) <= detail::tolerance::length(T(1)), "normals have unit length");
        for (const Vec<N, T>& point : points) {
            expect(math::dot(normal, point) <= data.offsets[face] + slack, "every point is behind every face");
        }
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    test::FuzzInput input(data, size);
    input.with_scalar([&]<Scalar T>(T /*zero*/) {
        if (input.byte() % 4 == 0) check_hull<2, T>(input.points<2, T>(size));
        else check_hull<3, T>(input.points<3, T>(size));
    });
    return 0;
}
