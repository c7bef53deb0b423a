// A scripted scene with shapes of every kind, through the narrowphase and the world.

#include <graze/graze.hpp>

#include "narrowphase/specimens.hpp"
#include "paths/digest.hpp"

namespace {

template <int N, class T>
void play(const char* space) {
    test::Zoo<N, T> zoo(1);
    test::Random& random = zoo.random;
    graze::World<N, T> world;
    std::vector<graze::ColliderId> ids;
    for (std::size_t i = 0; i < 200; ++i) {
        const auto shape = zoo.make(i % (i < 60 ? zoo.kinds : 7), 0.1).shape;
        ids.push_back(*world.add(shape, {.pose = random.pose<N, T>(N == 2 ? 12 : 5), .continuous = i % 50 == 0}));
    }
    test::Digest digest;
    for (int frame = 0; frame < 20; ++frame) {
        for (const graze::ColliderId id : ids) {
            const auto turn = graze::Rotation<N, T>::from_angular(random.rotation<N, T>().angular() / T(32));
            world.set_pose(id, world.pose(id) * graze::Pose<N, T>{random.vector<N, T>(-0.1, 0.1), turn});
        }
        world.update();
        digest.add(world.checksum());
        world.raycast_all({random.vector<N, T>(-5, 5), random.direction<N, T>()},
                          [&](const auto& hit) { digest.add(hit.t + T(1)); });
    }
    digest.print("world", space);
}

}  // namespace

// `Fixed` uses no vector instructions, and shape_data.cpp covers the lanes of double.
int main() {
    play<2, float>("2f");
    play<3, float>("3f");
}
