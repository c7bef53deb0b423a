# Fails if a header under HEADERS includes one from a higher layer.

cmake_minimum_required(VERSION 3.21)

# Lowest first. graze.hpp gathers all that stands before it; what follows it is opt-in.
set(layers fwd.hpp core math geometry spatial shapes narrowphase broadphase world response graze.hpp
           authoring deformable spaces haptics debug threads)

function(find_level path variable)
  string(REGEX REPLACE "/.*" "" layer "${path}")
  list(FIND layers "${layer}" level)
  if(level EQUAL -1)
    message(FATAL_ERROR "${path} is in no known layer")
  endif()
  set(${variable} ${level} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE headers RELATIVE ${HEADERS} ${HEADERS}/*)
if(NOT headers)
  message(FATAL_ERROR "There are no headers in ${HEADERS}")
endif()

foreach(header IN LISTS headers)
  find_level(${header} level)
  if(header STREQUAL "fwd.hpp")
    find_level(math level) # It names the scalars and vectors.
  endif()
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
