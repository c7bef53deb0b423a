#pragma once

// Tools that make fewer and simpler shapes. `graze.hpp` leaves them out.

#include <graze/authoring/decompose.hpp>
#include <graze/authoring/fit.hpp>
#include <graze/authoring/merge_boxes.hpp>
#include <graze/authoring/merge_tiles.hpp>
#include <graze/authoring/simplify_hull.hpp>
#include <graze/authoring/split_polygon.hpp>
