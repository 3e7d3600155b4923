file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(gsel_test_support STATIC ${support_sources})
target_include_directories(gsel_test_support PUBLIC .)
target_compile_definitions(gsel_test_support PUBLIC
                           GSEL_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(gsel_test_support PUBLIC gsel_command PkgConfig::CMOCKA)

# A test exits with status 77 if GRAPHSEL_SIMD names a level that the processor lacks.
# Further arguments are variables for its environment.
function(gsel_add_test name program level)
  add_test(NAME ${name} COMMAND ${program})
  set(environment OPENBLAS_NUM_THREADS=1 GRAPHSEL_SIMD=${level} ${ARGN}
      LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endfunction()

function(gsel_add_test_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE gsel_test_support gsel_test_level ${ARGN})
endfunction()

add_library(gsel_test_level OBJECT level.c)
target_link_libraries(gsel_test_level PRIVATE gsel_common)

# Like a kernel, a test_*_kernel.c is compiled once for each level, so it can call inline vector code.
set(levels generic avx2 avx512)
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  if(name MATCHES "_kernel$")
    foreach(level ${levels})
      gsel_add_test_program(${name}_${level} ${source} gsel_${level}_flags)
      gsel_add_test(${name}_${level} ${name}_${level} ${level})
    endforeach()
  else()
    gsel_add_test_program(${name} ${source})
    gsel_add_test(${name} ${name} "" $<$<BOOL:${GSEL_SANITIZE}>:GSEL_TEST_QUICKLY=1>)
  endif()
  # These compare a sampler with exact answers, so they also run at the levels below the best. The
  # sanitizers' build is too slow for that, and runs the widest.
  if(name MATCHES "conformance|exact|nodewise|likelihoods|priors|gaussian|mixed"
     AND NOT name MATCHES "_kernel$" AND NOT GSEL_SANITIZE)
    gsel_add_test(${name}_generic ${name} generic GSEL_TEST_QUICKLY=1 GSEL_TEST_BELOW_BEST=1)
    gsel_add_test(${name}_avx2 ${name} avx2 GSEL_TEST_QUICKLY=1 GSEL_TEST_BELOW_BEST=1)
  endif()
endforeach()

# The table with the example methods added, as the manual tells a contributor to add them.
set(extended ${CMAKE_CURRENT_BINARY_DIR}/extended)
file(GENERATE OUTPUT ${extended}/methods/list.h CONTENT
     "#include \"${PROJECT_SOURCE_DIR}/src/methods/list.h\"
GSEL_METHOD(gsel_correlation)\nGSEL_METHOD(gsel_linear)\n")
add_library(gsel_extended OBJECT ../src/methods/table.c ../examples/method/correlation.c
            ../examples/method/linear.c)
target_include_directories(gsel_extended BEFORE PRIVATE ${extended})
target_link_libraries(gsel_extended PRIVATE gsel_common)
add_executable(graphsel_extended ../src/cli/main.c)
target_link_libraries(graphsel_extended PRIVATE gsel_extended gsel_command)
target_link_libraries(test_likelihoods PRIVATE gsel_extended)

add_executable(example_fit ../examples/fit.c)
target_link_libraries(example_fit PRIVATE gsel_core)

add_executable(master_rate bench/master_rate.c)
target_link_libraries(master_rate PRIVATE gsel_command)

add_library(refuse_locks MODULE cli/refuse_locks.c)
set_target_properties(refuse_locks PROPERTIES C_VISIBILITY_PRESET default)
target_link_libraries(refuse_locks PRIVATE ${CMAKE_DL_LIBS})

set(sleeping ${CMAKE_CURRENT_BINARY_DIR}/sleeping)
file(GENERATE OUTPUT ${sleeping}/methods/list.h CONTENT
     "#include \"${PROJECT_SOURCE_DIR}/src/methods/list.h\"\nGSEL_METHOD(gsel_sleeping)\n")
add_executable(graphsel_sleeping ../src/cli/main.c ../src/methods/table.c bench/sleeping.c)
target_include_directories(graphsel_sleeping BEFORE PRIVATE ${sleeping})
target_link_libraries(graphsel_sleeping PRIVATE gsel_command)
