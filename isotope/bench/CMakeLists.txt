# Micro-benchmarks. simdjson picks its On Demand kernel at compile time, so it is built for this CPU.
enable_language(CXX)
pkg_check_modules(SIMDJSON REQUIRED IMPORTED_TARGET simdjson)

add_executable(isotope_microbench main.c json.c table.c rival.cpp)
target_include_directories(isotope_microbench PRIVATE ../src)
target_compile_options(isotope_microbench PRIVATE -O3 -fno-strict-aliasing)
target_link_libraries(isotope_microbench PRIVATE libisotope PkgConfig::SIMDJSON)
set_target_properties(isotope_microbench PROPERTIES CXX_STANDARD 17
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
if(NOT CMAKE_CROSSCOMPILING)
    set_source_files_properties(rival.cpp PROPERTIES COMPILE_OPTIONS -march=native)
endif()
