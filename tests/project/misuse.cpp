// Each call must stop the compiler with the one error that stands beside it. No two use the same types, since a
// template reports its error only once.

#include <graze/graze.hpp>
#include <graze/spaces/spaces.hpp>
#include <vector>

#ifdef MISUSE
void misuse(graze::World3f& world, graze::WrappedWorld3f& wrapped, graze::ColliderId id) {
    using namespace graze;
    const Sphere3f ball;
    const auto ignore = [](auto&&...) {};
    const std::vector<Sphere3f> balls;

    overlaps(ball, Sphere2f{});                                 // graze: 2D and 3D are mixed
    contact(ball, Sphere3d{});                                  // graze: different scalars are mixed
    distance(ball, Aabb2f{});                                   // graze: 2D and 3D are mixed
    manifold(ball, Aabb3x{});                                   // graze: different scalars are mixed
    sweep(ball, {1, 0, 0}, Obb2f{});                            // graze: 2D and 3D are mixed
    time_of_impact(ball, {}, {}, Obb3d{}, {}, {});              // graze: different scalars are mixed
    for_each_contact(balls, std::vector<Capsule2f>{}, ignore);  // graze: 2D and 3D are mixed
    raycast(Ray3f{}, Capsule3d{});                              // graze: different scalars are mixed
    for_each_hit(std::vector<Ray3f>{}, Segment2f{}, ignore);    // graze: 2D and 3D are mixed
    gjk::overlaps(ball, Segment3d{});                           // graze: different scalars are mixed
    gjk::distance(ball, Triangle2f{});                          // graze: 2D and 3D are mixed
    epa::contact(ball, Triangle3d{});                           // graze: different scalars are mixed
    sat::overlaps(ball, Obb3x{});                               // graze: different scalars are mixed
    world.add(HalfSpace2f{});                                   // graze: 2D and 3D are mixed
    world.set_shape(id, HalfSpace3d{});                         // graze: different scalars are mixed
    world.sweep(Cylinder3d{}, {1, 0, 0});                       // graze: different scalars are mixed
    world.for_each_overlap(Cone3d{}, ignore);                   // graze: different scalars are mixed
    wrapped.add(Triangle2d{});                                  // graze: 2D and 3D are mixed
    wrapped.sweep(Segment3x{}, {1, 0, 0});                      // graze: different scalars are mixed
    sweep_through(world, {}, Obb2d{}, {1, 0, 0});               // graze: 2D and 3D are mixed
    overlaps(SphericalDisc2f{}, HyperbolicDisc2f{});            // graze: the shapes differ in curvature or scalar
    move_character(world, Capsule2f{}, {},
                   {});  // graze: the world is no CharacterWorld of the dimension and scalar of the shape
}
#endif
