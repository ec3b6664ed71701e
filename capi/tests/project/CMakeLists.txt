# A game's project. `run` copies it out of the checkout, beside the sources that it names.
cmake_minimum_required(VERSION 3.18)
project(game LANGUAGES C ASM)

if(HOW STREQUAL subdirectory)
    add_subdirectory(${CHECKOUT}/capi pocketvox)
elseif(HOW STREQUAL fetch)
    include(FetchContent)
    FetchContent_Declare(pocketvox SOURCE_DIR ${CHECKOUT} SOURCE_SUBDIR capi)
    FetchContent_MakeAvailable(pocketvox)
else()
    find_package(pocketvox 0.1 REQUIRED)
endif()

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Werror -ffunction-sections -fdata-sections)
link_libraries(pocketvox::pocketvox)

file(GLOB test_sources tests/*.c tests/levels.S)
add_executable(tests ${test_sources} ${START})
target_compile_options(tests PRIVATE -Wa,-I${CMAKE_SOURCE_DIR})
add_executable(endless examples/endless.c ${START})

# These two are only measured.
add_executable(least least.c)
add_executable(nothing least.c)
target_compile_definitions(nothing PRIVATE WITHOUT_POCKETVOX)
