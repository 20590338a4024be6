cmake_minimum_required(VERSION 3.25)
project(assay VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(ASSAY_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
add_compile_options(-Wall -Wextra -Werror)
add_compile_definitions(_GNU_SOURCE ASSAY_VERSION="${PROJECT_VERSION}")
if(ASSAY_SANITIZE)
    # This halves the time to compile instrumented code. A report needs only line numbers.
    add_compile_options(-O1 -g1)
    add_compile_options(-UNDEBUG)
    add_compile_options(-fsanitize=${ASSAY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${ASSAY_SANITIZE})
endif()

option(ASSAY_FUZZ "Link the fuzz targets with libFuzzer; needs Clang" OFF)
if(ASSAY_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link -Wno-error)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(JSONC REQUIRED IMPORTED_TARGET json-c)
include(cmake/Librdkafka.cmake)

enable_testing()
include(cmake/Tests.cmake)

add_subdirectory(common)
add_subdirectory(isotope)
add_subdirectory(pg_ecef)
add_subdirectory(harness)
# A folder named suites in the build would hide the real one from the harness.
add_subdirectory(suites/nexmark/functions nexmark-functions)
add_subdirectory(examples/tests)
add_subdirectory(scripts/setup/tests)

# No sanitized test runs these.
if(ASSAY_SANITIZE)
    set_target_properties(pg_ecef isotope_microbench PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

include(cmake/Install.cmake)
