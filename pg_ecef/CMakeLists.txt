# Builds pg_ecef, and stages it under stage/ at the paths where an installed extension would lie.
find_program(PG_CONFIG pg_config HINTS /usr/lib/postgresql/15/bin REQUIRED)
foreach(directory bindir includedir-server pkglibdir sharedir)
    execute_process(COMMAND ${PG_CONFIG} --${directory} OUTPUT_VARIABLE PG_${directory}
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
pkg_check_modules(ERFA REQUIRED IMPORTED_TARGET erfa)
set(stage ${CMAKE_CURRENT_BINARY_DIR}/stage)

# The kernels are compiled at run time from one text, which is built into the library and installed beside it.
set(kernel_parts kernels/rotation.h kernels/steps.h kernels/task.h kernels/tiles.h kernels/margins.cl kernels/aggregate.cl
    kernels/tiles.cl)
set(kernel_file ${stage}${PG_sharedir}/extension/pg_ecef.cl)
set(cuda_file ${CMAKE_CURRENT_SOURCE_DIR}/kernels/cuda.cuh)
add_custom_command(OUTPUT ${kernel_file} DEPENDS ${kernel_parts} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
                   COMMAND ${CMAKE_COMMAND} -E cat ${kernel_parts} > ${kernel_file})
set_source_files_properties(src/device/source.c PROPERTIES OBJECT_DEPENDS "${kernel_file};${cuda_file}"
    COMPILE_DEFINITIONS "ECEF_KERNEL_FILE=\"${kernel_file}\";ECEF_CUDA_FILE=\"${cuda_file}\"")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(pg_ecef MODULE ${sources})
set_target_properties(pg_ecef PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${stage}${PG_pkglibdir})
target_include_directories(pg_ecef PRIVATE . src)
target_include_directories(pg_ecef SYSTEM PRIVATE ${PG_includedir-server})
target_link_libraries(pg_ecef PRIVATE PkgConfig::ERFA m pthread ${CMAKE_DL_LIBS})
target_link_options(pg_ecef PRIVATE -Wl,-Bsymbolic-functions)

# PostgreSQL needs the first two. Without contraction, every path rounds as PostGIS does.
target_compile_options(pg_ecef PRIVATE -fno-strict-aliasing -fwrapv -ffp-contract=off
                       -fno-math-errno -fno-trapping-math -fno-semantic-interposition)
set_source_files_properties(src/executor/lanes.c src/executor/folds.c src/executor/machine.c src/executor/tile_counts.c
    src/storage/builder.c src/storage/codecs.c PROPERTIES COMPILE_OPTIONS -O3)

file(GLOB scripts CONFIGURE_DEPENDS sql/*.sql)
foreach(file pg_ecef.control ${scripts})
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${stage}${PG_sharedir}/extension/${name} COPYONLY)
endforeach()

foreach(test frames orientation states upgrade planner selections joins pairs rankings streaming workers errors values hypertables compression changes cache privileges namesakes device cuda differential stress)
    add_test(NAME pg_ecef_${test} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/run ${PG_bindir}
             ${CMAKE_CURRENT_SOURCE_DIR}/tests/${test}.sql ${stage})
    set_tests_properties(pg_ecef_${test} PROPERTIES LABELS pg_ecef TIMEOUT 600 SKIP_REGULAR_EXPRESSION "SKIPPED:")
endforeach()
set_tests_properties(pg_ecef_stress PROPERTIES TIMEOUT 7200)

# The CUDA driver's tests. `make nvrtc` puts NVIDIA's compiler beside them.
set(nvrtc ${CMAKE_CURRENT_BINARY_DIR}/nvrtc)
set(stand_in ${CMAKE_CURRENT_BINARY_DIR}/stand-in)
add_library(cuda_stand_in SHARED tests/libcuda.c src/device/opencl.c src/device/source.c)
set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${stand_in})
target_link_options(cuda_stand_in PRIVATE -Wl,-Bsymbolic)
add_executable(kernel_spills tests/spills.c src/device/nvrtc.c src/device/source.c)
set_target_properties(kernel_spills PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(target cuda_stand_in kernel_spills)
    target_include_directories(${target} PRIVATE . src)
    target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
    add_dependencies(${target} pg_ecef)
endforeach()
set_tests_properties(pg_ecef_cuda PROPERTIES ENVIRONMENT "SERVER_LIBRARIES=${stand_in}:${nvrtc}")
add_test(NAME pg_ecef_spills COMMAND kernel_spills)
set_tests_properties(pg_ecef_spills PROPERTIES LABELS pg_ecef ENVIRONMENT LD_LIBRARY_PATH=${nvrtc} SKIP_REGULAR_EXPRESSION "SKIPPED:")

# tests/run compiles this for the server that it tests. The target gives the linter its flags.
add_library(namesakes OBJECT EXCLUDE_FROM_ALL tests/namesakes.c)
target_include_directories(namesakes SYSTEM PRIVATE ${PG_includedir-server})
