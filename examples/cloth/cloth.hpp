#pragma once

// Position-based dynamics (Mueller and others, 2007), with graze for the collisions.

#include <algorithm>
#include <cstdint>
#include <graze/deformable/deformable.hpp>
#include <graze/shapes/half_space.hpp>
#include <graze/shapes/sphere.hpp>
#include <vector>

namespace cloth {

inline const graze::Sphere3f ball{.center = {0, 0.2F, 0}, .radius = 0.2F};
inline const graze::HalfSpace3f ground{.normal = {0, 1, 0}};

class Cloth {
public:
    static constexpr std::uint32_t columns = 20;
    static constexpr std::uint32_t rows = 32;
    static constexpr float spacing = 0.05F;
    static constexpr float thickness = 0.018F;

    /// It starts almost upright above the ball, so that it has to fold as it lands.
    Cloth() : positions_(start_positions()), velocities_(positions_.size(), glm::vec3(0)), mesh_(make_mesh()) {
        for (std::uint32_t i = 0; i < positions_.size(); ++i) {
            for (const glm::uvec2 step : {glm::uvec2(1, 0), {0, 1}, {2, 0}, {0, 2}, {1, 1}}) {
                if (i % columns + step.x >= columns || i / columns + step.y >= rows) continue;
                const std::uint32_t j = i + step.x + step.y * columns;
                threads_.push_back({i, j, distance(positions_[i], positions_[j]), step.x + step.y == 1 ? 1 : 0.02F});
            }
        }
    }

    void step(float time) {
        before_ = positions_;
        for (std::size_t i = 0; i < positions_.size(); ++i) {
            velocities_[i] = (velocities_[i] + glm::vec3(0, -9.8F * time, 0)) * (1 - 3 * time);
            positions_[i] += velocities_[i] * time;
        }
        find_contacts();
        for (int pass = 0; pass < 6; ++pass) {
            for (const Thread& thread : threads_) tighten(thread);
            for (const graze::DeformableContact3f& contact : contacts_) separate(contact);
        }
        stop_crossings();
        for (std::size_t i = 0; i < positions_.size(); ++i) velocities_[i] = (positions_[i] - before_[i]) / time;
    }

    [[nodiscard]] const graze::DeformableMesh3f& mesh() const { return mesh_; }

    /// Those that the last step resolved.
    [[nodiscard]] const std::vector<graze::DeformableContact3f>& contacts() const { return contacts_; }

private:
    struct Thread {
        std::uint32_t a;
        std::uint32_t b;
        float length;
        float stiffness;
    };

    static std::vector<glm::vec3> start_positions() {
        std::vector<glm::vec3> positions;
        for (std::uint32_t i = 0; i < columns * rows; ++i) {
            const glm::vec2 place = glm::vec2(glm::uvec2(i % columns, i / columns)) * spacing;
            positions.emplace_back(place.x - 0.46F, 0.45F + place.y, 0.15F * place.y - 0.15F);
        }
        return positions;
    }

    [[nodiscard]] graze::DeformableMesh3f make_mesh() const {
        std::vector<std::uint32_t> indices;
        for (std::uint32_t i = 0; i + columns < positions_.size(); ++i) {
            if (i % columns + 1 == columns) continue;
            indices.insert(indices.end(), {i, i + 1, i + columns, i + 1, i + columns + 1, i + columns});
        }
        return *graze::DeformableMesh3f::from_triangles(positions_, indices, {.thickness = thickness});
    }

    void find_contacts() {
        *mesh_.set_vertices(positions_);
        contacts_.clear();
        const auto keep = [&](const graze::DeformableContact3f& contact) { contacts_.push_back(contact); };
        for_each_self_contact(mesh_, keep);
        for_each_contact(mesh_, ball, keep);
        for_each_contact(mesh_, ground, keep);
    }

    void tighten(const Thread& thread) {
        const glm::vec3 span = positions_[thread.b] - positions_[thread.a];
        const glm::vec3 pull = (span - graze::math::normalize(span) * thread.length) * (thread.stiffness / 2);
        positions_[thread.a] += pull;
        positions_[thread.b] -= pull;
    }

    /// Moves the corners of the triangles by their weights, until the contact has no depth, and rubs off some slip.
    void separate(const graze::DeformableContact3f& contact) {
        const auto for_each_corner = [&](const auto& visit) {
            for (int i = 0; i < 3; ++i) {
                const auto corner = static_cast<std::size_t>(i);
                visit(mesh_.triangle(contact.part_a)[corner], contact.barycentric_a[i]);
                if (contact.barycentric_b[i] > 0)
                    visit(mesh_.triangle(contact.part_b)[corner], -contact.barycentric_b[i]);
            }
        };
        float depth = contact.depth;
        float softness = 0;
        glm::vec3 slip(0);
        for_each_corner([&](std::uint32_t vertex, float weight) {
            depth += weight * dot(positions_[vertex] - mesh_.vertices()[vertex], contact.normal);
            slip += weight * (positions_[vertex] - before_[vertex]);
            softness += weight * weight;
        });
        if (depth <= 0) return;
        slip = graze::math::reject(slip, contact.normal);
        const glm::vec3 push =
            contact.normal * depth + graze::math::normalize(slip) * std::min(length(slip), 0.8F * depth);
        for_each_corner([&](std::uint32_t vertex, float weight) { positions_[vertex] -= push * (weight / softness); });
    }

    /// Contacts keep layers apart most of the time. This is what guarantees it: whatever would touch on the way stays
    /// where it was. Each round stops one more vertex at least, so it ends.
    void stop_crossings() {
        for (bool changed = true; changed;) {
            changed = false;
            *mesh_.set_motion(before_, positions_);
            for_each_self_impact(mesh_, [&](const graze::DeformableImpact3f& impact) {
                for (const std::uint32_t vertex : impact.vertices) {
                    changed = changed || positions_[vertex] != before_[vertex];
                    positions_[vertex] = before_[vertex];
                }
            });
        }
    }

    std::vector<glm::vec3> positions_;
    std::vector<glm::vec3> before_;
    std::vector<glm::vec3> velocities_;
    std::vector<Thread> threads_;
    std::vector<graze::DeformableContact3f> contacts_;
    graze::DeformableMesh3f mesh_;
};

}  // namespace cloth
