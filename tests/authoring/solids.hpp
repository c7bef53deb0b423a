#pragma once

// Solids with openings, and an independent measure of how well hulls fit them.

#include "authoring/models.hpp"
#include "support/random.hpp"

namespace test {

struct Block {
    glm::dvec3 low;
    glm::dvec3 high;
};

/// A segment through an opening, which no hull may block.
struct Passage {
    glm::dvec3 from;
    glm::dvec3 to;
};

/// Closed and consistently wound.
struct Solid {
    Model model;
    std::vector<Passage> passages;

    [[nodiscard]] Solid placed(const graze::Pose3d& pose, double scale) const {
        Solid moved = *this;
        for (glm::dvec3& vertex : moved.model.vertices) vertex = pose.to_world(vertex) * scale;
        for (auto& [from, to] : moved.passages) {
            from = pose.to_world(from) * scale;
            to = pose.to_world(to) * scale;
        }
        return moved;
    }

    /// Passages along `axis` through the center of `opening`, and near each of its corners.
    void add_passages(const Block& opening, int axis) {
        for (const glm::dvec2 at : {glm::dvec2(0.5, 0.5), {0.05, 0.05}, {0.05, 0.95}, {0.95, 0.05}, {0.95, 0.95}}) {
            glm::dvec3 t(0);
            t[(axis + 1) % 3] = at.x;
            t[(axis + 2) % 3] = at.y;
            Passage passage{glm::mix(opening.low, opening.high, t), glm::mix(opening.low, opening.high, t)};
            passage.to[axis] = opening.high[axis];
            passages.push_back(passage);
        }
    }
};

/// The surface of `outer` less the `openings`.
inline Model carved(const Block& outer, const std::vector<Block>& openings) {
    std::array<std::vector<double>, 3> lines;
    for (int axis = 0; axis < 3; ++axis) {
        std::set<double> all{outer.low[axis], outer.high[axis]};
        for (const Block& opening : openings) all.insert({opening.low[axis], opening.high[axis]});
        lines[std::size_t(axis)].assign(all.begin(), all.end());
    }
    const glm::ivec3 size(lines[0].size(), lines[1].size(), lines[2].size());
    const auto corner = [&](const glm::ivec3& c) {
        return glm::dvec3(lines[0][std::size_t(c.x)], lines[1][std::size_t(c.y)], lines[2][std::size_t(c.z)]);
    };
    const auto is_full = [&](const glm::ivec3& c) {
        if (glm::any(glm::lessThan(c, glm::ivec3(0))) || glm::any(glm::greaterThanEqual(c + 1, size))) return false;
        const glm::dvec3 center = (corner(c) + corner(c + 1)) / 2.0;
        return std::ranges::none_of(openings, [&](const Block& block) {
            return glm::all(glm::lessThan(block.low, center)) && glm::all(glm::lessThan(center, block.high));
        });
    };
    Model model;
    for (int i = 0; i < size.x * size.y * size.z * 3; ++i) {
        const glm::ivec3 c(i / 3 / size.z / size.y, i / 3 / size.z % size.y, i / 3 % size.z);
        glm::ivec3 out(0);
        glm::ivec3 u(0);
        glm::ivec3 v(0);
        out[i % 3] = u[(i + 1) % 3] = v[(i + 2) % 3] = 1;
        if (is_full(c) == is_full(c - out)) continue;
        if (is_full(c)) std::swap(u, v);
        const std::size_t first = model.vertices.size();
        model.vertices.insert(model.vertices.end(), {corner(c), corner(c + u), corner(c + u + v), corner(c + v)});
        model.add_triangle(first, first + 1, first + 2);
        model.add_triangle(first, first + 2, first + 3);
    }
    return model;
}

/// A floor, a roof and four walls, with a door in one and a window in another. Eleven boxes make it exactly.
inline Solid house(Random& random) {
    const glm::dvec3 size(random.uniform(5, 10), random.uniform(2.8, 4), random.uniform(4, 8));
    const double wall = random.uniform(0.1, 0.4);
    const double x = random.uniform(1, size.x - 2);
    const double z = random.uniform(1, size.z - 2);
    const double width = random.uniform(0.2, 1);
    const Block room{glm::dvec3(wall), size - wall};
    const Block door{{x, wall, 0}, {x + 0.9, 2.2, wall}};
    const Block window{{0, 1.2, z}, {wall, 1.2 + width, z + width}};
    Solid solid{carved({glm::dvec3(0), size}, {room, door, window}), {}};
    solid.add_passages(room, 0);
    solid.add_passages(door, 2);
    solid.add_passages(window, 0);
    return solid;
}

/// With three square holes of any size, anywhere.
inline Solid plate(Random& random) {
    Solid solid;
    std::vector<Block> holes;
    for (int i = 0; i < 3; ++i) {
        const glm::dvec3 low(i * 2.5 + random.uniform(0.3, 1.5), 0, random.uniform(0.3, 2.8));
        const double width = random.uniform(0.05, 0.8);
        holes.push_back({low, low + glm::dvec3(width, 0.3, width)});
        solid.add_passages(holes.back(), 1);
    }
    solid.model = carved({{0, 0, 0}, {8, 0.3, 4}}, holes);
    return solid;
}

/// Sweeps a counterclockwise profile of (radius, z) round the z axis. Short of a full turn it must be convex.
inline Model lathed(const std::vector<glm::dvec2>& profile, std::size_t steps, double turns = 1) {
    Model model;
    const std::size_t n = profile.size();
    const std::size_t rings = turns < 1 ? steps + 1 : steps;
    for (std::size_t i = 0; i < rings; ++i) {
        const double angle = 2 * std::numbers::pi * turns * double(i) / double(steps);
        for (const glm::dvec2& p : profile)
            model.vertices.emplace_back(p.x * std::cos(angle), p.x * std::sin(angle), p.y);
    }
    const auto index = [&](std::size_t i, std::size_t j) { return i % rings * n + j % n; };
    for (std::size_t i = 0; i < steps * n; ++i) {
        model.add_triangle(index(i / n, i), index(i / n + 1, i), index(i / n + 1, i + 1));
        model.add_triangle(index(i / n, i), index(i / n + 1, i + 1), index(i / n, i + 1));
    }
    for (std::size_t j = 2; turns < 1 && j < n; ++j) {
        model.add_triangle(0, j - 1, j);
        model.add_triangle(index(steps, 0), index(steps, j), index(steps, j - 1));
    }
    return model;
}

/// Passages along z on a circle.
inline std::vector<Passage> bore(double radius, double low, double high) {
    std::vector<Passage> passages{{{0, 0, low}, {0, 0, high}}};
    for (int i = 0; i < 9; ++i) {
        const glm::dvec2 at = radius * glm::dvec2(std::cos(0.35 * i + 0.2), std::sin(0.35 * i + 0.2));
        passages.push_back({{at, low}, {at, high}});
    }
    return passages;
}

inline Solid ring() { return {Model::torus(40, 12), bore(1.7, -1, 1)}; }
inline Solid pipe() { return {lathed({{0.8, 0}, {1, 0}, {1, 6}, {0.8, 6}}, 48), bore(0.7, 0, 6)}; }
inline Solid arch() { return {lathed({{2, 0}, {2.6, 0}, {2.6, 1}, {2, 1}}, 40, 0.5), bore(1.85, 0, 1)}; }
inline Solid cup() {
    return {lathed({{0, 0}, {1, 0}, {1.3, 2.5}, {1.2, 2.5}, {0.9, 0.2}, {0, 0.2}}, 36), bore(0.75, 0.35, 2.5)};
}

/// By the winding number, as a sum of solid angles (Van Oosterom and Strackee, 1983).
inline bool encloses(const Model& model, const glm::dvec3& point) {
    double sum = 0;
    for (std::size_t i = 0; i < model.indices.size(); i += 3) {
        const auto toward = [&](std::size_t j) { return glm::normalize(model.vertices[model.indices[i + j]] - point); };
        const glm::dvec3 a = toward(0);
        const glm::dvec3 b = toward(1);
        const glm::dvec3 c = toward(2);
        sum += std::atan2(glm::dot(a, glm::cross(b, c)), 1 + glm::dot(a, b) + glm::dot(b, c) + glm::dot(c, a));
    }
    return std::abs(sum) > std::numbers::pi;
}

/// To the nearest triangle, by brute force.
inline double surface_distance(const Model& model, const glm::dvec3& point) {
    double least = 1e300;
    for (std::size_t i = 0; i < model.indices.size(); i += 3) {
        const auto corner = [&](std::size_t j) { return model.vertices[model.indices[i + j % 3]] - point; };
        const glm::dvec3 normal = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
        bool is_over_face = true;
        for (std::size_t j = 0; j < 3; ++j) {
            const glm::dvec3 edge = corner(j + 1) - corner(j);
            is_over_face &= glm::dot(glm::cross(corner(j), edge), normal) > 0;
            if (edge == glm::dvec3(0)) continue;
            const double t = std::clamp(-glm::dot(corner(j), edge) / glm::dot(edge, edge), 0.0, 1.0);
            least = std::min(least, glm::length(corner(j) + edge * t));
        }
        if (is_over_face) least = std::min(least, std::abs(glm::dot(corner(0), normal)) / glm::length(normal));
    }
    return least;
}

inline int blocked_passages(const Solid& solid, const HullSet& hulls) {
    return int(std::ranges::count_if(solid.passages, [&](const Passage& p) { return hulls.blocks(p.from, p.to); }));
}

struct Coverage {
    int inside = 0;
    int bare = 0;
};

/// Samples between points of the surface, at all distances from it, so that thin walls get their part.
inline Coverage coverage(const Model& model, const HullSet& hulls, int samples, double slack) {
    Random random(7);
    const auto on_surface = [&] {
        const std::size_t first = 3 * (std::size_t(random.uniform(0, 1e9)) % (model.indices.size() / 3));
        const auto corner = [&](std::size_t j) { return model.vertices[model.indices[first + j]]; };
        return glm::mix(glm::mix(corner(0), corner(1), random.uniform(0, 1)), corner(2), random.uniform(0, 1));
    };
    Coverage found;
    for (int i = 0; i < samples; ++i) {
        const glm::dvec3 start = on_surface();
        const glm::dvec3 end = on_surface();
        const glm::dvec3 point = glm::mix(start, end, std::pow(random.uniform(0.05, 1), 3));
        if (!encloses(model, point)) continue;
        ++found.inside;
        found.bare += hulls.covers(point, slack) ? 0 : 1;
    }
    return found;
}

/// The greatest distance to the solid among each hull's vertices, and `samples` points between them.
template <graze::Scalar T>
double sampled_error(const Model& model, const graze::Compound<3, T>& parts, int samples) {
    Random random(8);
    double worst = 0;
    for (const auto& child : parts.children()) {
        const auto vertices = child.shape.template get_if<graze::ConvexHull<3, T>>()->vertices();
        const auto any = [&] { return glm::dvec3(vertices[std::size_t(random.uniform(0, 1e9)) % vertices.size()]); };
        for (int i = 0; i < samples; ++i) {
            glm::dvec3 point = any();
            for (int j = 0; j < i % 4; ++j) {
                const glm::dvec3 other = any();
                point = glm::mix(point, other, random.uniform(0, 1));
            }
            const double distance = surface_distance(model, point);
            if (distance > worst && !encloses(model, point)) worst = distance;
        }
    }
    return worst;
}

template <graze::Scalar T>
std::size_t most_vertices(const graze::Compound<3, T>& parts) {
    std::size_t most = 0;
    for (const auto& child : parts.children())
        most = std::max(most, child.shape.template get_if<graze::ConvexHull<3, T>>()->vertices().size());
    return most;
}

}  // namespace test
