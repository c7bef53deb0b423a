#pragma once

// Forces for a haptic device. `graze.hpp` leaves them out.

// `windows.h` defines these two as macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include <graze/core/config.hpp>
GRAZE_PUSH_WARNINGS

#include <graze/haptics/coupling.hpp>
#include <graze/haptics/options.hpp>
#include <graze/haptics/proxy.hpp>
#include <graze/haptics/scene_buffer.hpp>

GRAZE_POP_WARNINGS
#pragma pop_macro("max")
#pragma pop_macro("min")
