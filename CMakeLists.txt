cmake_minimum_required(VERSION 3.18)
project(graphsel VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Selection of graphical models across groups")

option(GSEL_WERROR "Treat warnings as errors" OFF)
option(GSEL_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(GSEL_EMULATE_SIMD "Build the 8- and 16-lane kernels from baseline instructions, to test them" OFF)
option(GSEL_TESTS "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# An installed command still finds the libraries of the modules that it was built with.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# No fused multiply-add outside the kernels: simulated data must not depend on the processor.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wvla -ffp-contract=off
                    -fno-math-errno)
add_compile_definitions(_GNU_SOURCE GSEL_VERSION="${PROJECT_VERSION}")
if(GSEL_WERROR)
  add_compile_options(-Werror)
endif()
if(GSEL_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

function(gsel_sources variable)
  list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*.c")
  file(GLOB found CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

add_library(gsel_common INTERFACE)
target_include_directories(gsel_common INTERFACE include src)
target_link_libraries(gsel_common INTERFACE PkgConfig::OPENBLAS gsel::LAPACKE gsel::SPRNG
                      OpenMP::OpenMP_C Threads::Threads m)
if(GSEL_EMULATE_SIMD)
  target_compile_definitions(gsel_common INTERFACE GSEL_EMULATE_SIMD)
endif()

# The library: all the statistics, and no MPI or files.
gsel_sources(library_sources base numeric graph fit evidence score simulate mcmc select prior likelihood mixed
             lasso ising decomposable profile gaussian categorical compare methods posterior api)
set(kernel_sources ${library_sources})
list(FILTER kernel_sources INCLUDE REGEX "_kernel\\.c$")
list(FILTER library_sources EXCLUDE REGEX "_kernel\\.c$")
add_library(gsel_portable OBJECT ${library_sources})
target_link_libraries(gsel_portable PRIVATE gsel_common)

# Each *_kernel.c is compiled once per instruction set; see src/base/simd.h.
function(gsel_add_kernels level lanes)
  add_library(gsel_${level}_flags INTERFACE)
  target_compile_definitions(gsel_${level}_flags INTERFACE GSEL_LEVEL=${level} GSEL_LANES=${lanes})
  target_compile_options(gsel_${level}_flags INTERFACE -ftree-vectorize -fno-trapping-math
                         -ffp-contract=fast -Wno-psabi ${ARGN})
  add_library(gsel_${level} OBJECT ${kernel_sources})
  target_link_libraries(gsel_${level} PRIVATE gsel_common gsel_${level}_flags)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT GSEL_EMULATE_SIMD)
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl
      -mprefer-vector-width=512)
endif()
gsel_add_kernels(generic 4)
gsel_add_kernels(avx2 8 ${avx2_flags})
gsel_add_kernels(avx512 16 ${avx512_flags})

# The command and the tests link all of the library; libgraphsel.so exports only its public API.
set(library_parts gsel_portable gsel_generic gsel_avx2 gsel_avx512)
list(TRANSFORM library_parts REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>")
add_library(gsel_core STATIC ${library_parts})
target_link_libraries(gsel_core PUBLIC gsel_common)

add_library(gsel_shared SHARED ${library_parts})
target_link_libraries(gsel_shared PRIVATE gsel_common)
target_include_directories(gsel_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(gsel_shared PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
set_target_properties(gsel_shared PROPERTIES OUTPUT_NAME graphsel EXPORT_NAME graphsel
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The command: studies, the engine, files and tables.
gsel_sources(command_sources study csv dataset external store report engine cli)
list(FILTER command_sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(gsel_command STATIC ${command_sources})
target_link_libraries(gsel_command PUBLIC gsel_core MPI::MPI_C HDF5::HDF5 ZLIB::ZLIB PkgConfig::YAML
                      Iconv::Iconv gsel::CSV gsel::READSTAT)
add_executable(graphsel src/cli/main.c)
target_link_libraries(graphsel PRIVATE gsel_command)

include(cmake/Install.cmake)

if(GSEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
