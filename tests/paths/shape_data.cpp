// What builders produce, and what their indices answer, in the order of the answers.

#include <graze/shapes/convex_hull.hpp>
#include <graze/shapes/mesh.hpp>
#include <graze/shapes/polygon.hpp>
#include <numeric>
#include <vector>

#include "paths/digest.hpp"
#include "support/random.hpp"

namespace {

using namespace graze;
using detail::Internals;
using detail::SearchKind;

template <int N, Scalar T>
std::vector<Vec<N, T>> cloud(test::Random& random, std::size_t count) {
    std::vector<Vec<N, T>> points(count);
    for (Vec<N, T>& point : points) point = random.vector<N, T>(-9, 9);
    return points;
}

template <int N, Scalar T>
detail::Search<N, T> random_search(test::Random& random) {
    constexpr std::array kinds{SearchKind::Overlapping, SearchKind::Along, SearchKind::Nearest};
    return {.kind = kinds[random.below(kinds.size())],
            .box = Aabb<N, T>::around(random.vector<N, T>(-9, 9), random.vector<N, T>(0, 1)),
            .travel = random.vector<N, T>(-9, 9),
            .limit = random.uniform<T>(0, 2)};
}

template <Scalar T>
void print_hulls(const char* scalar) {
    test::Random random(1);
    test::Digest digest;
    for (std::size_t count = 1; count < 200; count += 7) {
        const auto hull = *ConvexHull<3, T>::from_points(cloud<3, T>(random, count));
        for (const Vec<3, T>& vertex : hull.vertices()) digest.add(vertex);
        for (std::size_t face = 0; face < hull.face_count(); ++face) digest.add(hull.face_normal(face));
        digest.add(Internals::of(hull).moments.center);
    }
    digest.print("hull", scalar);
}

template <Scalar T>
void print_polygon(const char* scalar) {
    test::Random random(2);
    std::vector<Vec<2, T>> outline(300);
    for (std::size_t i = 0; i < outline.size(); ++i) {
        outline[i] = Rotation<2, T>(T(i) / T(48)) * Vec<2, T>(random.uniform<T>(5, 9), T(0));
    }
    const auto polygon = *Polygon<2, T>::from_outline(outline);
    test::Digest digest;
    for (int i = 0; i < 2000; ++i) {
        const auto search = random_search<2, T>(random);
        digest.add(Internals::of(polygon).contains(search.travel));
        Internals::of(polygon).search(search, [&](auto&, auto&, auto&, auto&, std::uint32_t part) {
            digest.add(part);
            return search.limit;
        });
    }
    digest.print("polygon", scalar);
}

template <Scalar T>
void print_mesh(const char* scalar) {
    test::Random random(3);
    std::vector<std::uint32_t> indices(900);
    std::iota(indices.begin(), indices.end(), 0U);
    const auto mesh = *Mesh<3, T>::from_triangles(cloud<3, T>(random, indices.size()), indices);
    test::Digest digest;
    for (const Vec<3, T>& origin : cloud<3, T>(random, 2000)) {
        const auto hit = Internals::of(mesh).raycast({.origin = origin, .direction = random.direction<3, T>()});
        digest.add(hit ? hit->t : T(-1));
        digest.add(hit ? hit->part : 0);
    }
    digest.print("mesh", scalar);
}

template <Scalar T>
void print_all(const char* scalar) {
    print_hulls<T>(scalar);
    print_polygon<T>(scalar);
    print_mesh<T>(scalar);
}

}  // namespace

int main() {
    print_all<float>("float");
    print_all<double>("double");
    print_all<Fixed>("Fixed");
}
