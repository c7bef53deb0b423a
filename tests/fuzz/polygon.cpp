#include <graze/shapes/polygon.hpp>

#include "fuzz/input.hpp"

namespace {

using namespace graze;
using test::expect;

/// Whether a ray from `point` crosses `ring` an odd number of times; `touches` is set if the point is on the ring.
template <Scalar T>
bool crosses_oddly(std::span<const Vec<2, T>> ring, const Vec<2, T>& point, bool& touches) {
    bool odd = false;
    for (std::size_t i = 0; i < ring.size(); ++i) {
        const Vec<2, T>& a = ring[i];
        const Vec<2, T>& b = ring[(i + 1) % ring.size()];
        const int side = detail::orientation(a, b, point);
        touches = touches || (side == 0 && math::clamp(point, math::min(a, b), math::max(a, b)) == point);
        if ((a.y > point.y) != (b.y > point.y) && (side > 0) == (b.y > point.y)) odd = !odd;
    }
    return odd;
}

template <Scalar T>
void check_polygon(test::FuzzInput& input) {
    const auto probes = input.points<2, T>(4);
    std::vector<std::vector<Vec<2, T>>> rings;
    do rings.push_back(input.points<2, T>(input.byte()));
    while (!input.empty());
    const auto holes = std::span(rings).subspan(1);
    const auto plain = Polygon<2, T>::from_outline(rings[0], holes);
    const auto polygon = plain ? plain : Polygon<2, T>::from_outline(rings[0], holes, {.fill_rule = FillRule::EvenOdd});
    if (!polygon) {
        expect(polygon.error().code() != ErrorCode::BadHole, "a fill rule takes any holes");
        return;
    }

    const detail::PolygonData<T>& data = detail::Internals::of(*polygon);
    expect(math::is_finite(data.moments.center) && data.moments.volume >= T(0), "the moments make sense");
    for (std::size_t edge = 0; edge < data.boundary.edges.size(); ++edge) {
        expect(data.boundary.vertices[edge] != data.boundary.end_of(edge), "every edge has a length");
        expect(data.contains(data.boundary.vertices[edge]), "the boundary is inside");
    }
    // A repair rounds the crossings, so there the exact answer is that of the repaired rings.
    if (!detail::find_boundary<T>(data.input.points, data.input.ring_ends, data.input.points.memory())) {
        rings.clear();
        for (std::size_t i = 0; i < polygon->ring_count(); ++i)
            rings.emplace_back(polygon->ring(i).begin(), polygon->ring(i).end());
    }
    for (const Vec<2, T>& point : probes) {
        const bool contained = data.contains(point);
        if (!math::is_within(point, max_coordinate<T>)) continue;
        bool inside = false;
        bool touches = false;
        for (const auto& ring : rings) inside = inside != crosses_oddly<T>(ring, point, touches);
        expect(touches || contained == inside, "containment agrees with brute force");
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    test::FuzzInput input(data, size);
    input.with_scalar([&]<Scalar T>(T /*zero*/) { check_polygon<T>(input); });
    return 0;
}
