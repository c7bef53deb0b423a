#pragma once

// Judges the crate's way in `double`, from the numbers of the room alone.

#include <algorithm>
#include <cmath>

#include "crate.hpp"

namespace spaces {

struct Verdict {
    int crossings = 0;
    int misreported = 0;        ///< Frames in which the solver said otherwise.
    int frames_halfway = 0;     ///< With some corner beyond a door.
    double deepest = 0;         ///< How far any corner has been in a wall or the floor.
    double longest_stride = 0;  ///< Of its center in one frame, by way of the doors.
};

inline Verdict judge(const std::vector<Moment>& film) {
    const double wall = room_half_size;
    const glm::dvec2 through(-2 * wall, double{high_door} - double{low_door});

    Verdict verdict;
    for (std::size_t frame = 1; frame < film.size(); ++frame) {
        const glm::dvec2 center(film[frame].crate.position);
        const glm::dvec2 stride = center - glm::dvec2(film[frame - 1].crate.position);
        const bool has_crossed = glm::length(stride - through) < glm::length(stride);
        verdict.crossings += has_crossed ? 1 : 0;
        verdict.misreported += has_crossed != film[frame].has_crossed ? 1 : 0;
        verdict.longest_stride = std::max(verdict.longest_stride, glm::length(has_crossed ? stride - through : stride));

        bool is_halfway = false;
        const glm::dmat2 axes(film[frame].crate.rotation.matrix());
        for (const glm::dvec2& sign : {glm::dvec2(1, 1), glm::dvec2(1, -1), glm::dvec2(-1, 1), glm::dvec2(-1, -1)}) {
            const glm::dvec2 corner = center + axes * (sign * double{crate_half_size});
            const auto depth_of = [&](const glm::dvec2& point) {
                return std::max(std::abs(point.x), std::abs(point.y)) - wall;
            };
            const double side = corner.x > 0 ? 1 : -1;
            const bool is_beyond = corner.x * side > wall &&
                                   std::abs(center.y - double{side > 0 ? low_door : high_door}) < door_half_size * 1.5;
            is_halfway = is_halfway || is_beyond;
            verdict.deepest = std::max(verdict.deepest, depth_of(is_beyond ? corner + through * side : corner));
        }
        verdict.frames_halfway += is_halfway ? 1 : 0;
    }
    return verdict;
}

}  // namespace spaces
