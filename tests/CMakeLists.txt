file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(gsel_test_support STATIC ${support_sources})
target_include_directories(gsel_test_support PUBLIC .)
target_compile_definitions(gsel_test_support PUBLIC
                           GSEL_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(gsel_test_support PUBLIC gsel_command PkgConfig::CMOCKA)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE gsel_test_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "OPENBLAS_NUM_THREADS=1;LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp")
endforeach()

# The command with the example method added, as docs/c-api.md tells a contributor to add it.
set(extended ${CMAKE_CURRENT_BINARY_DIR}/extended)
file(GENERATE OUTPUT ${extended}/methods/list.h CONTENT
     "#include \"${PROJECT_SOURCE_DIR}/src/methods/list.h\"\nGSEL_METHOD(gsel_correlation)\n")
add_executable(graphsel_extended ../src/cli/main.c ../src/methods/table.c
               ../examples/method/correlation.c)
target_include_directories(graphsel_extended BEFORE PRIVATE ${extended})
target_link_libraries(graphsel_extended PRIVATE gsel_command)

add_executable(example_fit ../examples/fit.c)
target_link_libraries(example_fit PRIVATE gsel_core)

add_executable(master_rate bench/master_rate.c)
target_link_libraries(master_rate PRIVATE gsel_command)
