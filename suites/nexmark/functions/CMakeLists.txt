# The library has the name of the Java class that the official script asks for.
add_library(count_char MODULE count_char.c)
target_include_directories(count_char PRIVATE ${PROJECT_SOURCE_DIR}/isotope/include)
set_target_properties(count_char PROPERTIES PREFIX "" OUTPUT_NAME com.github.nexmark.flink.udf.CountChar
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/isotope/functions)
