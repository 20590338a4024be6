add_test(NAME docs COMMAND bats --print-output-on-failure --timing ${CMAKE_CURRENT_SOURCE_DIR}/docs.bats)
set_tests_properties(docs PROPERTIES ENVIRONMENT REAL_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 600)
assay_start_early(docs 45)
