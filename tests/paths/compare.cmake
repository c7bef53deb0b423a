# Fails unless all PROGRAMS succeed and print the same, which is left beside each in a .txt file.

list(GET PROGRAMS 0 reference)
foreach(program IN LISTS PROGRAMS)
  execute_process(COMMAND ${EMULATOR} ${program} OUTPUT_FILE ${program}.txt COMMAND_ERROR_IS_FATAL ANY)
  file(READ ${reference}.txt expected)
  file(READ ${program}.txt output)
  if(output STREQUAL "")
    message(FATAL_ERROR "${program} printed nothing")
  elseif(NOT output STREQUAL expected)
    message(FATAL_ERROR "The answers differ:\n  diff ${reference}.txt ${program}.txt")
  endif()
endforeach()
