add_library(common STATIC count.c option_values.c options.c duration.c suggest.c)
target_include_directories(common PUBLIC ${PROJECT_SOURCE_DIR})

assay_unit_test(test_duration SOURCES tests/test_duration.c LIBRARIES common)
assay_unit_test(test_suggest SOURCES tests/test_suggest.c LIBRARIES common)
assay_unit_test(test_options SOURCES tests/test_options.c LIBRARIES common)
