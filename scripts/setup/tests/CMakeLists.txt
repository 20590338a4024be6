foreach(scenario downloads systems)
    add_test(NAME setup_${scenario}
             COMMAND bats --print-output-on-failure --timing ${CMAKE_CURRENT_SOURCE_DIR}/${scenario}.bats)
    set_tests_properties(setup_${scenario} PROPERTIES TIMEOUT 300)
endforeach()
