#include <graze/shapes/convex_hull.hpp>

int main() {
    const auto hull = graze::ConvexHull2f::from_points({{0, 0}, {4, 0}, {1, 1}, {0, 4}});
    return hull && hull->vertices().size() == 3 ? 0 : 1;
}
