# Registers tests with CTest. The label "unit" marks those that need no service.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_custom_target(threaded_tests)

# assay_unit_test(NAME [THREADED] SOURCES file... LIBRARIES target...)
# With THREADED, `make race` runs it under ThreadSanitizer too.
function(assay_unit_test name)
    cmake_parse_arguments(ARG "THREADED" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(${name} ${ARG_SOURCES})
    target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} PkgConfig::CMOCKA)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300)
    if(ARG_THREADED)
        set_property(TEST ${name} APPEND PROPERTY LABELS threaded)
        add_dependencies(threaded_tests ${name})
    endif()
endfunction()

# assay_start_early(NAME SECONDS ...): CTest starts the longest tests first, so that none runs alone at the end. A new
# build folder has no record of their times.
function(assay_start_early)
    while(ARGN)
        list(POP_FRONT ARGN name seconds)
        set_tests_properties(${name} PROPERTIES COST ${seconds})
    endwhile()
endfunction()

# assay_fuzz_target(fuzz_NAME SOURCES file... LIBRARIES target... CORPUS folder)
# With ASSAY_FUZZ it links libFuzzer. Otherwise it is a unit test that replays the corpus, findings included.
function(assay_fuzz_target name)
    cmake_parse_arguments(ARG "" "CORPUS" "SOURCES;LIBRARIES" ${ARGN})
    cmake_path(ABSOLUTE_PATH ARG_CORPUS)
    add_executable(${name} ${ARG_SOURCES})
    target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    if(ASSAY_FUZZ)
        target_link_options(${name} PRIVATE -fsanitize=fuzzer)
        file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/corpus/${name})
        file(CREATE_LINK ${ARG_CORPUS} ${PROJECT_BINARY_DIR}/corpus/${name}.seeds SYMBOLIC)
    else()
        target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/common/tests/replay.c)
        add_test(NAME ${name} COMMAND ${name} ${ARG_CORPUS})
        set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300)
    endif()
endfunction()
