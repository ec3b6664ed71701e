# Copies the library's own object out of cargo's ARCHIVE to OBJECT, with the archiver AR.
#
# The other members are Rust's memcpy, sqrtf and the like, which would replace those of the game.
cmake_minimum_required(VERSION 3.18)

execute_process(COMMAND "${AR}" t "${ARCHIVE}" OUTPUT_VARIABLE members)
string(REPLACE "\n" ";" members "${members}")
list(FILTER members INCLUDE REGEX "^pocketvox-")
list(LENGTH members count)
if(NOT count EQUAL 1)
    message(FATAL_ERROR "${ARCHIVE} has ${count} objects of pocketvox, and link-time optimisation should leave one")
endif()

execute_process(COMMAND "${AR}" p "${ARCHIVE}" ${members} OUTPUT_FILE "${OBJECT}.new" RESULT_VARIABLE failure)
if(failure)
    message(FATAL_ERROR "${AR} could not read ${ARCHIVE}")
endif()
# An unchanged object keeps its time, so that nothing is linked again.
configure_file("${OBJECT}.new" "${OBJECT}" COPYONLY)
