#pragma once

// What the snippets of each page of the manual take for granted. They are compiled, but not linked.

#include <array>
#include <cstdio>
#include <graze/authoring/authoring.hpp>
#include <graze/deformable/deformable.hpp>
#include <graze/graze.hpp>
#include <graze/haptics/haptics.hpp>
#include <string>
#include <vector>

namespace manual {

using namespace graze;

extern World3f world;
extern Obb3f shape;
extern Pose3f pose;
extern Vec3f point;
extern float time_step;
extern std::vector<Vec3f> points, vertices, positions, velocities;
extern std::vector<std::uint32_t> indices;

namespace recipes_page {
struct Bullet {
    Vec3f position, velocity;
};
extern Bullet bullet;
extern ColliderId shooter, lift, voxels, terrain;
extern Pose3f bone_pose, hand_pose, last_hand_pose, chunk_pose;
extern Ray3f aim;
extern Capsule3f blade;
extern Mesh3f mesh;
extern Solver3f solver;
extern std::vector<Character3f> characters;
extern std::size_t frame, frame_of_shot, late_frame;
extern float time;
extern bool holds_down;
void explode(const Vec3f& where, const Vec3f& normal, std::uint64_t target);
void damage(std::uint64_t target);
void play_frame(World3f& played, Solver3f& bodies, std::vector<Character3f>& people, std::size_t number);
void move_camera_and_effects_by(const Vec3f& offset);
}  // namespace recipes_page

namespace queries_page {
extern Capsule3f a;
extern ConvexHull3f b;
}  // namespace queries_page

namespace world_page {
extern Pose3f next_pose;
extern ColliderId voxels, terrain, door;
extern Ray3f ray;
extern std::uint32_t water;
extern std::vector<Sphere3f> bullets;
void damage(ColliderId target, std::size_t bullet);
void solve(std::uint64_t user_a, std::uint64_t user_b, const Manifold3f& manifold);
void play_sound(std::uint64_t user_a, std::uint64_t user_b);
}  // namespace world_page

namespace response_page {
extern Vec3f p, v, thrust, nozzle, gravity;
extern Manifold3f patch;
extern Capsule3f capsule;
extern Pose3f next_pose;
extern ColliderId lift, belt, ledge;
extern Solver3f solver;
extern std::uint32_t ice;
void play_crash(const Vec3f& where, float loudness);
void play_sound(std::uint64_t user_a, std::uint64_t user_b, std::uint32_t material);
}  // namespace response_page

namespace characters_page {
extern Capsule3f capsule;
extern CharacterStep3f step;
extern Vec3f start, velocity;
extern bool jump, is_crouching;
extern std::vector<Character3f> people;
extern Solver3f solver;
}  // namespace characters_page

namespace saving_page {
extern Mesh3f mesh;
extern Solver3f solver;
}  // namespace saving_page

namespace authoring_page {
extern World2f world;
extern ConvexHull3f rock;
extern TileGrid2f grid;
extern Mesh3f mesh;
extern Polygon2f land;
extern ColliderId ground;
void show_bar(std::size_t done, std::size_t total);
bool cancel_pressed();
}  // namespace authoring_page

namespace deformable_page {
struct ClothSolver {
    void add(const DeformableContact3f& contact);
};
extern ClothSolver solver;
extern std::array<Vec3f, 4> start, end;
extern std::vector<Vec3f> last_positions;
extern DeformableMesh3f cloth;
void log(const std::string& message);
}  // namespace deformable_page

namespace particles_page {
extern float smoothing_radius;
extern Solver3f solver;
void apply_gravity_and_pressure(std::vector<Vec3f>& changed, float time);
}  // namespace particles_page

namespace haptics_page {
extern Solver3f solver;
extern HapticProxy3f proxy;
extern SceneBuffer<World3f> scenes;
Vec3f stylus_tip();
void set_motors(const Vec3f& force);
}  // namespace haptics_page

namespace integration_page {
struct HostVector {
    float X, Y, Z;  // NOLINT(readability-identifier-naming): as Unreal has them
};
extern std::vector<HostVector> host_vertices;
struct JobSystem {
    [[nodiscard]] std::size_t thread_count() const;
    void run_and_wait(std::size_t count, std::size_t grain, FunctionRef<void(std::size_t, std::size_t)> job);
};
extern JobSystem job_system;
extern std::pmr::memory_resource* level_memory;
std::size_t this_thread_index();
}  // namespace integration_page

}  // namespace manual
