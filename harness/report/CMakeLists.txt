# The style sheets are compiled in, so that the command needs no file to write a page.
foreach(sheet page chart)
    file(READ formats/${sheet}.css bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    file(CONFIGURE OUTPUT ${sheet}_css.inc CONTENT "${bytes}0\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS formats/${sheet}.css)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.c formats/*.c sections/*.c)
add_library(harness_report STATIC ${sources})
target_include_directories(harness_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(harness_report PUBLIC harness_core)

assay_scenarios(report tests/report.bats)
assay_scenarios(report_publish tests/publish.bats)
set_tests_properties(report report_publish PROPERTIES LABELS unit)
assay_unit_test(test_break_even SOURCES tests/test_break_even.c LIBRARIES harness_report)
