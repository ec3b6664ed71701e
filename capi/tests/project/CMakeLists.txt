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
    find_package(pocketvox 0.2 REQUIRED)
endif()

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Werror -ffunction-sections -fdata-sections)
link_libraries(pocketvox::pocketvox)

file(GLOB test_sources tests/*.c tests/levels.S)
add_executable(tests ${test_sources} ${START})
target_compile_options(tests PRIVATE -Wa,-I${CMAKE_SOURCE_DIR})
file(GLOB examples examples/*.c)
foreach(source ${examples})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source} ${START})
endforeach()

# These three are only measured.
add_executable(least least.c)
add_executable(least_saving least.c)
target_compile_definitions(least_saving PRIVATE WITH_JOURNAL)
add_executable(nothing least.c)
target_compile_definitions(nothing PRIVATE WITHOUT_POCKETVOX)

# A game for the Playdate keeps its relocations, for the loader.
add_executable(pdex least.c)
target_compile_definitions(pdex PRIVATE WITH_JOURNAL)
target_compile_options(pdex PRIVATE -mword-relocations)
target_link_options(pdex PRIVATE -nostartfiles -T${CMAKE_SOURCE_DIR}/playdate.ld -Wl,--emit-relocs)
add_executable(playdate_loader playdate_loader.c ${START})
