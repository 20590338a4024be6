pkg_check_modules(ISOTOPE_LIBRARIES REQUIRED IMPORTED_TARGET gmp libcrypto libdeflate liblz4 libpcre2-8 libutf8proc
                  libxxhash libzstd snappy zlib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
    list(FILTER sources EXCLUDE REGEX "_avx[0-9]+\\.c$")
endif()

add_library(libisotope STATIC ${sources})
set_target_properties(libisotope PROPERTIES OUTPUT_NAME isotope C_VISIBILITY_PRESET hidden)
target_include_directories(libisotope PUBLIC include PRIVATE src)
# Vectors are untyped memory, and doubles must round as Java's do.
target_compile_options(libisotope PRIVATE -fno-strict-aliasing -ffp-contract=off)
if(NOT ASSAY_SANITIZE AND NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
    target_compile_options(libisotope PRIVATE -O3)
endif()
target_link_libraries(libisotope PRIVATE common_kafka PkgConfig::JSONC PkgConfig::ISOTOPE_LIBRARIES Threads::Threads m
                      ${CMAKE_DL_LIBS})

# For other programs: it exports only what isotope.h declares.
add_library(libisotope_shared SHARED $<TARGET_OBJECTS:libisotope>)
set_target_properties(libisotope_shared PROPERTIES OUTPUT_NAME isotope SOVERSION 0
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(libisotope_shared PUBLIC include)
target_link_libraries(libisotope_shared PRIVATE libisotope)
target_link_options(libisotope_shared PRIVATE LINKER:--exclude-libs,ALL)

pkg_check_modules(HTTP REQUIRED IMPORTED_TARGET libevent_core libevent_extra)
add_executable(isotope cli/main.c cli/pipeline.c cli/run.c cli/serve.c)
target_compile_definitions(isotope PRIVATE ISOTOPE_SDK_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/sdk/ts")
target_link_libraries(isotope PRIVATE libisotope common PkgConfig::HTTP Threads::Threads)

add_library(isotope_scenario STATIC tests/scenario.c)
target_compile_definitions(isotope_scenario PRIVATE CASES_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/tests/cases")
target_link_libraries(isotope_scenario PUBLIC libisotope_shared common PkgConfig::JSONC PkgConfig::CMOCKA)
assay_unit_test(test_isotope_pipelines THREADED SOURCES tests/test_pipelines.c LIBRARIES isotope_scenario)
assay_unit_test(test_isotope_state_size SOURCES tests/test_state_size.c LIBRARIES isotope_scenario)
assay_unit_test(test_isotope_export SOURCES tests/test_export.c tests/final_table.c LIBRARIES isotope_scenario)
assay_unit_test(test_isotope_sql SOURCES tests/test_sql.c tests/sql_cases.c tests/final_table.c
                LIBRARIES libisotope PkgConfig::JSONC)
target_compile_definitions(test_isotope_sql PRIVATE SQL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/tests/sql"
                           FUNCTIONS_FOLDER="$<TARGET_FILE_DIR:function_repeat>")
add_library(function_repeat MODULE tests/function_repeat.c)
target_include_directories(function_repeat PRIVATE include)
set_target_properties(function_repeat PROPERTIES PREFIX "" OUTPUT_NAME test.Repeat)
add_dependencies(test_isotope_sql function_repeat count_char)
assay_unit_test(test_isotope_released SOURCES tests/test_released.c
                LIBRARIES libisotope_shared common PkgConfig::JSONC xxhash)
target_compile_definitions(test_isotope_released PRIVATE
                           FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/tests/fixtures/format-1-operators")
foreach(part json json_lines expressions collisions sums keys join_store)
    assay_unit_test(test_isotope_${part} SOURCES tests/test_${part}.c LIBRARIES libisotope common)
    target_include_directories(test_isotope_${part} PRIVATE src)
endforeach()

# These link Debian's librdkafka, as kcat does: a client other than the engine's.
foreach(tool create_topic change_topic)
    add_executable(${tool} tests/${tool}.c)
    target_link_libraries(${tool} PRIVATE rdkafka)
    set_target_properties(${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
add_executable(open_link tests/open_link.c)
target_link_libraries(open_link PRIVATE common_kafka)
set_target_properties(open_link PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(environment ISOTOPE=$<TARGET_FILE:isotope> ASSAY=$<TARGET_FILE:assay> CREATE_TOPIC=$<TARGET_FILE:create_topic>
                CHANGE_TOPIC=$<TARGET_FILE:change_topic> OPEN_LINK=$<TARGET_FILE:open_link>
                KAFKA_JARS=${PROJECT_BINARY_DIR}/share/assay/java/kafka)
foreach(scenario command outputs recovery kafka topics tables brokers jobs growth letters metrics changes expiry increments
        volume)
    add_test(NAME isotope_${scenario}
             COMMAND bats --print-output-on-failure --timing ${CMAKE_CURRENT_SOURCE_DIR}/tests/${scenario}.bats)
    set_tests_properties(isotope_${scenario} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()
add_test(NAME isotope_kills CONFIGURATIONS kills COMMAND bats --timing ${CMAKE_CURRENT_SOURCE_DIR}/tests/kills.bats)
set_tests_properties(isotope_kills PROPERTIES TIMEOUT 7200 ENVIRONMENT "${environment}")
assay_start_early(isotope_kafka 70 isotope_brokers 50)

add_library(isotope_format_table STATIC tests/format_table.c)
target_include_directories(isotope_format_table PUBLIC src)
target_link_libraries(isotope_format_table PUBLIC libisotope common)
assay_unit_test(test_isotope_formats SOURCES tests/test_formats.c LIBRARIES isotope_format_table)
foreach(format events formats)
    assay_fuzz_target(fuzz_${format} SOURCES tests/fuzz_${format}.c LIBRARIES isotope_format_table
                      CORPUS tests/corpus/${format})
endforeach()
foreach(parser expressions plans scripts checkpoints fetches)
    assay_fuzz_target(fuzz_${parser} SOURCES tests/fuzz_${parser}.c LIBRARIES libisotope common common_kafka
                      CORPUS tests/corpus/${parser})
    target_include_directories(fuzz_${parser} PRIVATE src)
endforeach()
target_compile_definitions(fuzz_checkpoints PRIVATE FIXTURE="${CMAKE_CURRENT_SOURCE_DIR}/tests/fixtures/format-1")
add_subdirectory(bench)
add_subdirectory(tests/differential)
