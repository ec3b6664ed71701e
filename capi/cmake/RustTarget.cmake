# Sets the variable `result` to Rust's name for the bare-metal machine that the C flags select.
function(pocketvox_rust_target result)
    get_directory_property(options COMPILE_OPTIONS)
    list(FILTER options INCLUDE REGEX "^-m")
    separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
    list(APPEND flags ${options})
    file(WRITE "${PROJECT_BINARY_DIR}/empty.c" "")
    execute_process(COMMAND "${CMAKE_C_COMPILER}" ${flags} -dM -E "${PROJECT_BINARY_DIR}/empty.c"
                    OUTPUT_VARIABLE macros)

    set(mode arm)
    if(macros MATCHES "__thumb__ ")
        set(mode thumb)
    endif()
    set(abi eabi)
    if(macros MATCHES "__ARM_PCS_VFP ")
        set(abi eabihf)
    endif()

    set(target "")
    if(NOT flags MATCHES "-m(cpu|arch)=" OR macros MATCHES "__unix__ |__APPLE__ |_WIN32 |__ARMEB__ ")
        # The compiler's default processor is seldom the game's, and a system has targets of its own.
    elseif(macros MATCHES "__ARM_ARCH_4T__ ")
        set(target ${mode}v4t-none-eabi)
    elseif(macros MATCHES "__ARM_ARCH_5TE__ ")
        set(target ${mode}v5te-none-eabi)
    elseif(macros MATCHES "__ARM_ARCH_(6M|7M|7EM|8M_BASE|8M_MAIN)__ ")
        string(TOLOWER "${CMAKE_MATCH_1}" architecture)
        string(REPLACE _ . architecture ${architecture})
        set(target thumbv${architecture}-none-${abi})
    elseif(macros MATCHES "__riscv_xlen 32" AND macros MATCHES "__riscv_compressed "
           AND macros MATCHES "__riscv_mul " AND macros MATCHES "__riscv_float_abi_soft ")
        set(target riscv32imc-unknown-none-elf)
    endif()

    if(NOT target)
        message(FATAL_ERROR "pocketvox cannot tell the Rust target from the C flags \"${flags}\". "
                            "Set POCKETVOX_RUST_TARGET to one of `rustc --print target-list`.")
    endif()
    set(${result} ${target} PARENT_SCOPE)
endfunction()
