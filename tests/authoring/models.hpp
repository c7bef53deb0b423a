#pragma once

#include <algorithm>
#include <cmath>
#include <graze/shapes/compound.hpp>
#include <graze/shapes/convex_hull.hpp>
#include <graze/shapes/mesh.hpp>
#include <istream>
#include <map>
#include <numbers>
#include <set>
#include <vector>

namespace test {

/// Triangles in double, to build meshes of any scalar from.
struct Model {
    std::vector<glm::dvec3> vertices;
    std::vector<std::size_t> indices;

    /// From the data sets' OBJ files, which have only `v x y z` and `f a b c` lines.
    static Model read(std::istream& file) {
        Model model;
        char kind = 0;
        for (glm::dvec3 v(0); file >> kind >> v.x >> v.y >> v.z;) {
            if (kind == 'v') model.vertices.push_back(v);
            else model.add_triangle(std::size_t(v.x) - 1, std::size_t(v.y) - 1, std::size_t(v.z) - 1);
        }
        return model;
    }

    /// Round the z axis at a distance of 3, with a tube of radius 1.
    static Model torus(std::size_t rings, std::size_t spokes) {
        Model model;
        const auto index = [&](std::size_t i, std::size_t j) { return i % rings * spokes + j % spokes; };
        for (std::size_t i = 0; i < rings; ++i) {
            for (std::size_t j = 0; j < spokes; ++j) {
                const double u = 2 * std::numbers::pi * double(i) / double(rings);
                const double v = 2 * std::numbers::pi * double(j) / double(spokes);
                model.vertices.emplace_back((3 + std::cos(v)) * std::cos(u), (3 + std::cos(v)) * std::sin(u),
                                            std::sin(v));
                model.add_triangle(index(i, j), index(i + 1, j), index(i + 1, j + 1));
                model.add_triangle(index(i, j), index(i + 1, j + 1), index(i, j + 1));
            }
        }
        return model;
    }

    /// Adds a prism from `low` to `high` in z. The outline runs counterclockwise, and its first point sees all of it.
    Model& add_prism(const std::vector<glm::dvec2>& outline, double low, double high) {
        const std::size_t first = vertices.size();
        for (const glm::dvec2& point : outline) vertices.insert(vertices.end(), {{point, low}, {point, high}});
        for (std::size_t i = 0; i < outline.size(); ++i) {
            const std::size_t a = first + 2 * i;
            const std::size_t b = first + 2 * ((i + 1) % outline.size());
            add_triangle(a, b, b + 1);
            add_triangle(a, b + 1, a + 1);
            if (a == first || b == first) continue;
            add_triangle(first, b, a);
            add_triangle(first + 1, a + 1, b + 1);
        }
        return *this;
    }

    Model& add_box(const glm::dvec3& low, const glm::dvec3& high) {
        return add_prism({{low.x, low.y}, {high.x, low.y}, {high.x, high.y}, {low.x, high.y}}, low.z, high.z);
    }

    void add_triangle(std::size_t a, std::size_t b, std::size_t c) { indices.insert(indices.end(), {a, b, c}); }

    template <graze::Scalar T>
    [[nodiscard]] graze::Mesh<3, T> mesh() const {
        return *graze::Mesh<3, T>::from_triangles(vertices, indices);
    }

    /// A consistently wound model, with each hole closed by a cone to the mean of its rim.
    [[nodiscard]] Model closed() const {
        std::set<std::pair<std::size_t, std::size_t>> open;
        for (std::size_t i = 0; i < indices.size(); ++i) {
            const std::size_t next = indices[i - i % 3 + (i + 1) % 3];
            if (open.erase({next, indices[i]}) == 0) open.insert({indices[i], next});
        }
        std::multimap<std::size_t, std::size_t> rims(open.begin(), open.end());
        Model whole = *this;
        while (!rims.empty()) {
            glm::dvec3 sum(0);
            double count = 0;
            for (auto edge = rims.begin(); edge != rims.end(); ++count) {
                const auto [from, to] = *edge;
                sum += vertices[from];
                whole.add_triangle(to, from, whole.vertices.size());
                rims.erase(edge);
                edge = rims.find(to);
            }
            whole.vertices.push_back(sum / count);
        }
        return whole;
    }

    /// Of a closed and consistently wound model.
    [[nodiscard]] double volume() const {
        double sum = 0;
        for (std::size_t i = 0; i < indices.size(); i += 3) {
            const auto corner = [&](std::size_t j) { return vertices[indices[i + j]]; };
            sum += glm::dot(corner(0), glm::cross(corner(1), corner(2)));
        }
        return std::abs(sum) / 6;
    }
};

/// Solid hulls as planes in double.
class HullSet {
public:
    template <graze::Scalar T>
    explicit HullSet(const graze::Compound<3, T>& compound) {
        for (const auto& child : compound.children()) add(*child.shape.template get_if<graze::ConvexHull<3, T>>());
    }

    /// The sum over the hulls, which counts overlaps twice.
    [[nodiscard]] double volume() const { return volume_; }

    [[nodiscard]] bool covers(const glm::dvec3& point, double slack) const {
        return std::ranges::any_of(hulls_, [&](const std::vector<glm::dvec4>& planes) {
            const auto is_behind = [&](const glm::dvec4& plane) {
                return glm::dot(plane, glm::dvec4(point, 1)) <= slack;
            };
            return std::ranges::all_of(planes, is_behind);
        });
    }

    /// Whether the segment meets a hull.
    [[nodiscard]] bool blocks(const glm::dvec3& from, const glm::dvec3& to) const {
        return std::ranges::any_of(hulls_, [&](const std::vector<glm::dvec4>& planes) {
            // The ends may touch a wall.
            double enter = 1e-3;
            double leave = 1 - 1e-3;
            for (const glm::dvec4& plane : planes) {
                const double a = glm::dot(plane, glm::dvec4(from, 1));
                const double b = glm::dot(plane, glm::dvec4(to, 1));
                if (a > 0 && b > 0) return false;
                if (a > 0) enter = std::max(enter, a / (a - b));
                if (b > 0) leave = std::min(leave, a / (a - b));
            }
            return enter <= leave;
        });
    }

private:
    template <graze::Scalar T>
    void add(const graze::ConvexHull<3, T>& hull) {
        std::vector<glm::dvec4>& planes = hulls_.emplace_back();
        const auto add_plane = [&](const glm::dvec3& normal) {
            double reach = -1e300;
            for (const auto& vertex : hull.vertices()) reach = std::max(reach, glm::dot(normal, glm::dvec3(vertex)));
            planes.emplace_back(normal, -reach);
        };
        // The bounds come first, for speed, and to close a flat hull.
        for (int i = 0; i < 6; ++i) add_plane(graze::math::unit_axis<glm::dvec3>(i % 3) * (i < 3 ? 1.0 : -1.0));
        for (std::size_t face = 0; face < hull.face_count(); ++face) {
            add_plane(glm::dvec3(hull.face_normal(face)));
            const auto corners = hull.face_corners(face);
            const auto corner = [&](std::size_t i) {
                return glm::dvec3(hull.vertices()[corners[i]]) - glm::dvec3(hull.vertices()[0]);
            };
            for (std::size_t i = 2; i < corners.size(); ++i) {
                volume_ += glm::dot(corner(0), glm::cross(corner(i - 1), corner(i))) / 6;
            }
        }
    }

    std::vector<std::vector<glm::dvec4>> hulls_;
    double volume_ = 0;
};

}  // namespace test
