#pragma once

// Meshes whose vertices move, and particles. `graze.hpp` leaves them out.

// `windows.h` defines these two as macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include <graze/core/config.hpp>
GRAZE_PUSH_WARNINGS

#include <graze/deformable/ccd.hpp>
#include <graze/deformable/contacts.hpp>
#include <graze/deformable/deformable_mesh.hpp>
#include <graze/deformable/impacts.hpp>
#include <graze/deformable/move_particles.hpp>
#include <graze/deformable/particle_grid.hpp>
#include <graze/deformable/rigid_contacts.hpp>
#include <graze/deformable/rigid_impacts.hpp>

GRAZE_POP_WARNINGS
#pragma pop_macro("max")
#pragma pop_macro("min")
