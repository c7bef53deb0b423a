#pragma once

// Thin vessels for particles, and a judge of leaks that uses nothing of the library.

#include <cmath>
#include <graze/shapes/chain.hpp>
#include <graze/shapes/mesh.hpp>
#include <numbers>
#include <vector>

#include "support/spaces.hpp"

namespace test {

/// A sphere of triangles about the origin, from its bottom up to `top` radians. Those at the pole have no area.
template <class T>
graze::Mesh<3, T> bowl(Space<3, T> /*space*/, double radius, int rings, double top = std::numbers::pi / 2) {
    const int around = 2 * rings;
    std::vector<glm::dvec3> points;
    std::vector<int> indices;
    for (int ring = 0; ring <= rings; ++ring) {
        for (int step = 0; step < around; ++step) {
            const double up = top * ring / rings;
            const double turn = 2 * std::numbers::pi * step / around;
            points.push_back(glm::dvec3(std::sin(up) * std::cos(turn), -std::cos(up), std::sin(up) * std::sin(turn)) *
                             radius);
            const int i = ring * around + step;
            const int j = ring * around + (step + 1) % around;
            if (ring < rings) indices.insert(indices.end(), {i, i + around, j, j, i + around, j + around});
        }
    }
    return *graze::Mesh<3, T>::from_triangles(points, indices);
}

template <class T>
graze::Chain<2, T> bowl(Space<2, T> /*space*/, double radius, int rings, double top = std::numbers::pi / 2) {
    std::vector<glm::dvec2> points;
    for (int ring = -rings; ring <= rings; ++ring)
        points.push_back(glm::dvec2(std::sin(top * ring / rings), -std::cos(top * ring / rings)) * radius);
    return *graze::Chain<2, T>::from_points(points);
}

/// Where a point is in the frame of a pose.
template <int N, class T>
graze::Vec<N, double> seen_from(const graze::Pose<N, T>& pose, const graze::Vec<N, T>& point) {
    graze::Vec<N, double> local{};
    const auto offset = graze::Vec<N, double>(point) - graze::Vec<N, double>(pose.position);
    for (int axis = 0; axis < N; ++axis)
        local[axis] = glm::dot(graze::Vec<N, double>(pose.rotation.matrix()[axis]), offset);
    return local;
}

/// How many points are outside the sphere that a vessel at `pose` was cut from.
template <int N, class T>
int count_leaks(const graze::Pose<N, T>& pose, double radius, const std::vector<graze::Vec<N, T>>& points) {
    int leaks = 0;
    for (const graze::Vec<N, T>& point : points) leaks += glm::length(seen_from(pose, point)) < radius ? 0 : 1;
    return leaks;
}

}  // namespace test
