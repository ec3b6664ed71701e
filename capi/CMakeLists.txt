# Gives the static library pocketvox::pocketvox. docs/c.md is the manual.
cmake_minimum_required(VERSION 3.18...3.30)

file(STRINGS include/pocketvox.h version REGEX "^#define PV_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(pocketvox VERSION ${version} LANGUAGES C
        DESCRIPTION "Voxel storage for consoles, handhelds and microcontrollers")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
set(POCKETVOX_EDGES "8;10;16;32" CACHE STRING "The chunk edges that the library serves")
set(POCKETVOX_OPT_LEVEL s CACHE STRING "Rust's opt-level: s for size, 3 for speed")
set(POCKETVOX_RUST_TARGET "" CACHE STRING "Rust's name for the machine; empty to follow the C flags")
set(POCKETVOX_CARGO_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
option(POCKETVOX_INSTALL "Whether an install includes pocketvox" ${is_top_level})
find_program(POCKETVOX_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin"
             NO_CMAKE_FIND_ROOT_PATH REQUIRED)

set(rust_target "${POCKETVOX_RUST_TARGET}")
if(CMAKE_CROSSCOMPILING AND NOT rust_target)
    include(cmake/RustTarget.cmake)
    pocketvox_rust_target(rust_target)
endif()
if(rust_target)
    message(STATUS "pocketvox: Rust target ${rust_target}")
    get_filename_component(cargo_home "${POCKETVOX_CARGO}" DIRECTORY)
    set(cargo "PATH=${cargo_home}:$ENV{PATH}" bash "${PROJECT_SOURCE_DIR}/../firmware/cargo-for" ${rust_target})
else()
    set(cargo "${POCKETVOX_CARGO}")
endif()
# The Playdate's loader moves a game and mends whole words, but not an address that is split over MOVW
# and MOVT. No flag tells its SDK from others, and position-independent code suits them all.
if(rust_target STREQUAL thumbv7em-none-eabihf)
    set(rustc_options -- -Crelocation-model=pic)
endif()
list(TRANSFORM POCKETVOX_EDGES PREPEND edge- OUTPUT_VARIABLE features)
list(JOIN features , features)

# Cargo knows what is out of date, so it runs in every build.
set(object "${PROJECT_BINARY_DIR}/pocketvox.o")
add_custom_target(pocketvox_cargo
    COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS CARGO_PROFILE_RELEASE_OPT_LEVEL=${POCKETVOX_OPT_LEVEL}
            ${cargo} rustc --quiet --release --locked --no-default-features --features ${features}
            --manifest-path "${PROJECT_SOURCE_DIR}/Cargo.toml" --target-dir "${POCKETVOX_CARGO_DIR}" ${rustc_options}
    COMMAND "${CMAKE_COMMAND}" "-DAR=${CMAKE_AR}" "-DOBJECT=${object}"
            "-DARCHIVE=${POCKETVOX_CARGO_DIR}/${rust_target}/release/libpocketvox.a"
            -P "${PROJECT_SOURCE_DIR}/cmake/OwnObject.cmake"
    BYPRODUCTS "${object}"
    COMMENT "Building pocketvox with cargo"
    VERBATIM)

# All code is in one object, so it is the linker that leaves out what a program does not call.
if(APPLE)
    set(drop_unused -Wl,-dead_strip)
else()
    set(drop_unused -Wl,--gc-sections)
endif()

include(GNUInstallDirs)
add_library(pocketvox STATIC "${object}")
add_library(pocketvox::pocketvox ALIAS pocketvox)
add_dependencies(pocketvox pocketvox_cargo)
set_target_properties(pocketvox PROPERTIES LINKER_LANGUAGE C)
target_link_options(pocketvox INTERFACE ${drop_unused})
target_include_directories(pocketvox INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

if(POCKETVOX_INSTALL)
    include(CMakePackageConfigHelpers)
    set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/pocketvox")
    write_basic_package_version_file(pocketvox-config-version.cmake COMPATIBILITY SameMinorVersion)
    # Relative, so that an install can be moved.
    foreach(directory LIBDIR INCLUDEDIR)
        file(RELATIVE_PATH pc_${directory} "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_${directory}}")
    endforeach()
    configure_file(cmake/pocketvox.pc.in pocketvox.pc @ONLY)

    install(TARGETS pocketvox EXPORT pocketvox)
    install(EXPORT pocketvox NAMESPACE pocketvox:: FILE pocketvox-config.cmake DESTINATION "${package_dir}")
    install(FILES "${PROJECT_BINARY_DIR}/pocketvox-config-version.cmake" DESTINATION "${package_dir}")
    install(FILES "${PROJECT_BINARY_DIR}/pocketvox.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
    install(FILES include/pocketvox.h TYPE INCLUDE)
endif()
