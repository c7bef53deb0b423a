#pragma once

// Position-based dynamics (Mueller and others, 2007), with graze for the collisions.

#include <algorithm>
#include <cstdint>
#include <graze/deformable/deformable.hpp>
#include <graze/world/world.hpp>
#include <vector>

namespace cloth {

/// Whoever wears the cloth, and how they move in one step.
struct Wearer {
    graze::ColliderId collider{};
    graze::Pose3f move{};
};

class Cloth {
public:
    static constexpr float spacing = 0.05F;
    static constexpr float thickness = 0.018F;

    /// The positions come row by row. The first `pinned` of them move with the wearer.
    Cloth(const std::vector<glm::vec3>& positions, std::uint32_t columns, std::uint32_t pinned)
        : positions_(positions),
          velocities_(positions.size(), glm::vec3(0)),
          pinned_(pinned),
          mesh_(make_mesh(columns)) {
        const std::size_t rows = positions.size() / columns;
        for (std::uint32_t i = 0; i < positions_.size(); ++i) {
            for (const glm::uvec2 step : {glm::uvec2(1, 0), {0, 1}, {2, 0}, {0, 2}, {1, 1}}) {
                if (i % columns + step.x >= columns || i / columns + step.y >= rows) continue;
                const std::uint32_t j = i + step.x + step.y * columns;
                threads_.push_back({i, j, distance(positions_[i], positions_[j]), step.x + step.y == 1 ? 1 : 0.02F});
            }
        }
    }

    void step(float time, const graze::World3f& world, const graze::ClothOptions& options = {},
              const Wearer& wearer = {}) {
        before_ = positions_;
        for (std::size_t i = 0; i < positions_.size(); ++i) {
            velocities_[i] = (velocities_[i] + glm::vec3(0, -9.8F * time, 0)) * (1 - 3 * time);
            positions_[i] = i < pinned_ ? wearer.move.to_world(before_[i]) : before_[i] + velocities_[i] * time;
        }
        find_contacts(world, options);
        for (int pass = 0; pass < 6; ++pass) {
            for (const Thread& thread : threads_) tighten(thread);
            for (const graze::DeformableContact3f& contact : contacts_) separate(contact, wearer);
        }
        stop_crossings(world, options, wearer);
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

    [[nodiscard]] graze::DeformableMesh3f make_mesh(std::uint32_t columns) const {
        std::vector<std::uint32_t> indices;
        for (std::uint32_t i = 0; i + columns < positions_.size(); ++i) {
            if (i % columns + 1 == columns) continue;
            indices.insert(indices.end(), {i, i + 1, i + columns, i + 1, i + columns + 1, i + columns});
        }
        return *graze::DeformableMesh3f::from_triangles(positions_, indices, {.thickness = thickness});
    }

    /// With the motion, a contact pushes the cloth back to the side that it came from.
    void find_contacts(const graze::World3f& world, const graze::ClothOptions& options) {
        *mesh_.set_motion(before_, positions_);
        contacts_.clear();
        const auto keep = [&](const graze::DeformableContact3f& contact) { contacts_.push_back(contact); };
        for_each_self_contact(mesh_, keep);
        *for_each_contact(mesh_, world, options, keep);
    }

    void push(std::uint32_t vertex, const glm::vec3& offset) {
        if (vertex >= pinned_) positions_[vertex] += offset;
    }

    void tighten(const Thread& thread) {
        const glm::vec3 span = positions_[thread.b] - positions_[thread.a];
        const glm::vec3 pull = (span - graze::math::normalize(span) * thread.length) * (thread.stiffness / 2);
        push(thread.a, pull);
        push(thread.b, -pull);
    }

    /// Moves the corners of the triangles by their weights, until the contact has no depth, and rubs off some slip.
    void separate(const graze::DeformableContact3f& contact, const Wearer& wearer) {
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
        if (contact.collider && contact.collider == wearer.collider)
            slip -= wearer.move.to_world(contact.point) - contact.point;
        slip = graze::math::reject(slip, contact.normal);
        const glm::vec3 way =
            contact.normal * depth + graze::math::normalize(slip) * std::min(length(slip), 0.8F * depth);
        for_each_corner([&](std::uint32_t vertex, float weight) { push(vertex, way * (-weight / softness)); });
    }

    /// Contacts keep things apart most of the time, and this does the rest: whatever would touch the wearer or the
    /// cloth on the way moves with the wearer, and whatever would touch the level stays where it was. That fails only
    /// for cloth which is caught on the level while the wearer goes on. Each round takes one more vertex down that
    /// list, so it ends.
    void stop_crossings(const graze::World3f& world, const graze::ClothOptions& options, const Wearer& wearer) {
        enum class Hold : std::uint8_t { Free, Carried, Stopped };
        std::vector<Hold> holds(positions_.size(), Hold::Free);
        for (bool changed = true; changed;) {
            changed = false;
            const auto hold = [&](std::uint32_t vertex, Hold how) {
                if (vertex < pinned_ || holds[vertex] >= how) return;
                changed = true;
                holds[vertex] = how;
                positions_[vertex] = how == Hold::Carried ? wearer.move.to_world(before_[vertex]) : before_[vertex];
            };
            *mesh_.set_motion(before_, positions_);
            for_each_self_impact(mesh_, [&](const graze::DeformableImpact3f& impact) {
                for (const std::uint32_t vertex : impact.vertices) hold(vertex, Hold::Carried);
            });
            *for_each_impact(mesh_, world, options, [&](const graze::DeformableHit3f& hit) {
                for (const std::uint32_t vertex : mesh_.triangle(hit.part_a))
                    hold(vertex, hit.collider == wearer.collider ? Hold::Carried : Hold::Stopped);
            });
        }
    }

    std::vector<glm::vec3> positions_;
    std::vector<glm::vec3> before_;
    std::vector<glm::vec3> velocities_;
    std::uint32_t pinned_;
    std::vector<Thread> threads_;
    std::vector<graze::DeformableContact3f> contacts_;
    graze::DeformableMesh3f mesh_;
};

}  // namespace cloth
