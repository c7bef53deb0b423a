#pragma once

// Shapes and worlds as bytes. `graze.hpp` leaves them out.

// `windows.h` defines these two as macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include <graze/core/config.hpp>
GRAZE_PUSH_WARNINGS

#include <graze/graze.hpp>
#include <graze/io/shape_bytes.hpp>
#include <graze/io/shape_names.hpp>
#include <graze/io/world_bytes.hpp>

GRAZE_POP_WARNINGS
#pragma pop_macro("max")
#pragma pop_macro("min")
