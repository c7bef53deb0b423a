// A small game, with the traps on that engines set for invalid operations, division by zero and overflow. It is square
// to the axes and unbounded where it can be, since zeros and infinite reaches are what raise them.

#include <cfenv>
#include <cstdio>
#include <graze/deformable/deformable.hpp>
#include <graze/graze.hpp>
#include <graze/haptics/haptics.hpp>
#include <vector>

#include "matrix/props.hpp"

namespace {

using namespace graze;

template <int N, class T>
class Game {
public:
    /// Returns how many of its questions found something.
    int play() {
        *world_.add(HalfSpace<N, T>{up, T(-1)}, {.motion = Motion::Static});
        *world_.add(floor(), {.motion = Motion::Static});
        for (std::size_t kind = 0; kind < 2 * Props::kinds; ++kind) add_prop(kind);
        const ColliderId lift = *world_.add(Aabb<N, T>{V(T(-1)), V(T(0))}, {.pose = {side * T(-3)}});
        ask(up * T(3));
        for (int frame = 0; frame < 60; ++frame) {
            world_.set_pose(lift, {side * T(-3) + up * (T(frame) / T(50))});
            world_.update();
            solver_.step(world_, time_step);
            ask(side * (T(frame) / T(4)) + up * T(frame % 4));
            walk_ = move_character(world_, Capsule<N, T>{up / T(2), up, T(0.5)}, walk_.position, (side - up) / T(8),
                                   {.step_height = T(0.3), .state = walk_.state});
            found_ += static_cast<int>(*move_particles(world_, drops_, speeds_, time_step));
            found_ += int{stylus_.step(world_, up * (T(0.2) - T(frame) / T(100)) - side * T(6), time_step).touching};
        }
        return found_;
    }

private:
    using V = Vec<N, T>;
    using Props = test::Props<N, T>;

    static constexpr T time_step = T(1) / T(60);
    static inline const V side = math::unit_axis<V>(0);
    static inline const V up = math::unit_axis<V>(1);

    static AnyShape<N, T> floor() {
        if constexpr (N == 2) return *Chain<2, T>::from_points({{-50, 0}, {0, 0}, {50, 0}});
        else
            return *Mesh<3, T>::from_triangles({{-50, 0, -50}, {-50, 0, 50}, {50, 0, 50}, {50, 0, -50}},
                                               {0, 1, 2, 0, 2, 3});
    }

    void add_prop(std::size_t kind) {
        const AnyShape<N, T> shape = props_.make(kind % Props::kinds);
        const V place = side * T(static_cast<int>(kind % Props::kinds)) + up * T(kind < Props::kinds ? 1 : 3);
        const ColliderId id = *world_.add(shape, {.pose = {place}, .continuous = kind % 5 == 0});
        if (kind % Props::kinds < 11) static_cast<void>(solver_.add(world_, id));
    }

    void ask(const V& point) {
        const Aabb<N, T> box = Aabb<N, T>::around(point, V(T(0.5)));
        for (const V& direction : {-up, side, props_.vector(-1000, 1000), V(T(0))}) {
            const Ray<N, T> ray{point, direction};
            found_ += int{world_.raycast(ray).has_value()};
            found_ += int{world_.sweep(box, direction).has_value()};
            found_ += int{world_.sweep(Sphere<N, T>{point, T(0.5)}, direction).has_value()};
            world_.raycast_all(ray, [&](const WorldHit<N, T>& /*hit*/) { ++found_; }, {.every_part = true});
        }
        std::array<Neighbor<N, T>, 3> nearest;
        found_ += static_cast<int>(world_.nearest(point, nearest).size());
        world_.for_each_overlap(box, [&](ColliderId /*id*/) { ++found_; });
        world_.for_each_overlap(HalfSpace<N, T>{up, point.y}, [&](ColliderId /*id*/) { ++found_; });
    }

    Props props_;
    World<N, T> world_;
    Solver<N, T> solver_{{.gravity = up * T(-10)}};
    CharacterStep<N, T> walk_{.position = side * T(-2)};
    std::vector<V> drops_{up * T(2), up - side* T(3.5)};
    std::vector<V> speeds_{up * T(-9), V(T(0))};
    HapticProxy<N, T> stylus_;
    int found_ = 0;
};

}  // namespace

int main() {
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    const int found = std::min({Game<2, float>().play(), Game<3, float>().play(), Game<3, double>().play()});
    std::printf("%d questions or more found something, and none trapped\n", found);
    return found > 1000 ? 0 : 1;
}
