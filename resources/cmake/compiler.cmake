# The instruction set, and the compiler's options.

# Eigen's alignment follows the instruction set, so everything that links the core must share one.
if(GAC_ARCH STREQUAL "detect")
    set(GAC_ARCH "")
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT CMAKE_CROSSCOMPILING)
        include(CheckCXXSourceRuns)
        set(GAC_ARCH x86-64)
        foreach(level_and_feature "3;avx2" "4;avx512vl")
            list(POP_FRONT level_and_feature level feature)
            check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"${feature}\"); }" GAC_HAS_V${level})
            if(GAC_HAS_V${level})
                set(GAC_ARCH x86-64-v${level})
            endif()
        endforeach()
    endif()
endif()
if(GAC_ARCH)
    set(GAC_ARCH_FLAGS -march=${GAC_ARCH})
    set(GAC_INSTRUCTION_SET ${GAC_ARCH})
else()
    set(GAC_INSTRUCTION_SET ${CMAKE_SYSTEM_PROCESSOR})
endif()

# Double-double arithmetic loses its extra digits if the compiler fuses operations.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers $<$<BOOL:${GAC_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    add_compile_options(-fopenmp-simd -fno-semantic-interposition)
    # GCC 12 raises these inside std::string.
    add_compile_options(-Wno-restrict -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread)
    if(GAC_ARCH STREQUAL "x86-64-v4" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3)
        # GCC bug 105593: its own AVX-512 intrinsics initialize a variable with itself.
        add_compile_options(-Wno-uninitialized -Wno-maybe-uninitialized)
    endif()
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    add_compile_options(-Wno-dangling-reference) # a false positive for every lookup with a temporary key
endif()
if(MINGW)
    add_compile_options(-Wa,-muse-unaligned-vector-move) # GCC spills AVX registers to a stack that it has not aligned
endif()
if(GAC_SANITIZE)
    add_compile_options(-fsanitize=${GAC_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${GAC_SANITIZE})
endif()

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    # Without these settings, ccache skips every file that uses a precompiled header.
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE_PROGRAM})
    add_compile_options("$<$<CXX_COMPILER_ID:Clang,AppleClang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()
