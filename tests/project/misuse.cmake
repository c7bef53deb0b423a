# Compiles SOURCE with COMPILER and the include FOLDERS. The errors must be those that its comments name, in any order.

cmake_minimum_required(VERSION 3.21)

list(FILTER FOLDERS EXCLUDE REGEX "^(/usr/include)?$")
list(TRANSFORM FOLDERS PREPEND -I)
set(ENV{LC_ALL} C)
if(COMPILER_ID MATCHES "Clang")
  set(no_error_limit -ferror-limit=0)
endif()
execute_process(COMMAND ${COMPILER} -std=c++20 -fsyntax-only -w ${no_error_limit} -DMISUSE ${FOLDERS} ${SOURCE} ERROR_VARIABLE output)
string(REGEX REPLACE "[][;]" " " output "${output}")
string(REGEX MATCHALL " error: [^\n]*" errors "${output}")
list(TRANSFORM errors REPLACE ".*(graze: [^\"]*).*" "\\1")

file(STRINGS ${SOURCE} expected REGEX "// graze: ")
list(TRANSFORM expected REPLACE ".*// " "")
list(SORT errors)
list(SORT expected)
if(NOT expected OR NOT errors STREQUAL expected)
  list(JOIN errors "\n" errors)
  message(FATAL_ERROR "${output}\nThe errors are not the expected ones:\n${errors}")
endif()
