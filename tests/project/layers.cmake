# Fails if a header under HEADERS includes one from a higher layer.

cmake_minimum_required(VERSION 3.21)

# Lowest first. The paths on one line are one layer, and a header belongs to the longest path that it starts with.
# graze.hpp gathers all that stands before it; what follows it is opt-in.
set(layers
  "core/ detail/core/"
  "fwd.hpp math/ detail/math/ detail/simd/"
  "detail/geometry/"
  "detail/bvh/"
  "detail/builders/"
  "detail/proxy/"
  "detail/tessellation/"
  "shapes/ detail/shapes/"
  "queries/options.hpp queries/results.hpp"
  "detail/convex/"
  "detail/composite/"
  "queries/ detail/queries/"
  "broadphase/ detail/broadphase/"
  "world/ detail/world/"
  "response/ detail/solver/ detail/character/"
  "graze.hpp"
  "io/ detail/io/"
  "implementation.hpp"
  "authoring/ detail/authoring/"
  "deformable/ detail/deformable/"
  "spaces/ detail/spaces/"
  "haptics/ detail/haptics/"
  "debug/ detail/debug/"
  "threads/")

function(find_level header variable)
  set(level 0)
  set(longest 0)
  foreach(layer IN LISTS layers)
    math(EXPR level "${level} + 1")
    separate_arguments(layer)
    foreach(path IN LISTS layer)
      string(LENGTH ${path} length)
      if(header MATCHES "^${path}" AND length GREATER longest)
        set(longest ${length})
        set(${variable} ${level} PARENT_SCOPE)
      endif()
    endforeach()
  endforeach()
  if(longest EQUAL 0)
    message(FATAL_ERROR "${header} is in no known layer")
  endif()
endfunction()

file(GLOB_RECURSE headers RELATIVE ${HEADERS} ${HEADERS}/*)
if(NOT headers)
  message(FATAL_ERROR "There are no headers in ${HEADERS}")
endif()

foreach(header IN LISTS headers)
  find_level(${header} level)
  file(STRINGS ${HEADERS}/${header} includes REGEX "^ *# *include *(\"|<graze/)")
  foreach(line IN LISTS includes)
    if(NOT line MATCHES "<graze/([^>]+)>")
      message(SEND_ERROR "${header}: write `${line}` as #include <graze/...>")
      continue()
    endif()
    find_level(${CMAKE_MATCH_1} included_level)
    if(included_level GREATER level)
      message(SEND_ERROR "${header} reaches into a higher layer: ${line}")
    endif()
  endforeach()
endforeach()
