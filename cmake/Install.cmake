# What `cmake --install` and `cpack` put in place. The tree works wherever it is moved.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/graphsel)
set(data_dir ${CMAKE_INSTALL_DATADIR}/graphsel)

install(TARGETS graphsel)
install(TARGETS gsel_shared EXPORT graphsel)
install(DIRECTORY include/graphsel TYPE INCLUDE)
install(DIRECTORY analysis configs examples jobs DESTINATION ${data_dir} USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE PATTERN *.egg-info EXCLUDE PATTERN build EXCLUDE)
file(RELATIVE_PATH data_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
file(CREATE_LINK ${data_from_bin}/graphsel/analysis/plot.py ${PROJECT_BINARY_DIR}/plot-link SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/plot-link TYPE BIN RENAME graphsel-plot)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CITATION.cff LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright) # where Debian looks for it
install(FILES packaging/graphsel.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME graphsel)

add_custom_command(OUTPUT graphsel.1
  COMMAND ${PROJECT_SOURCE_DIR}/packaging/man-page.sh $<TARGET_FILE:graphsel> graphsel.1
  DEPENDS graphsel packaging/man-page.sh VERBATIM)
add_custom_target(manual ALL DEPENDS graphsel.1)
install(FILES ${PROJECT_BINARY_DIR}/graphsel.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(EXPORT graphsel DESTINATION ${package_dir} NAMESPACE graphsel:: FILE graphsel-config.cmake)
write_basic_package_version_file(graphsel-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/graphsel-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/graphsel.pc.in graphsel.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/graphsel.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The Debian package. The libraries that it needs are read from the binaries.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The graphsel authors" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "An MPI simulation engine, C library and command for multiple Ising graphs,
Gaussian profile graphs and covariate-adjusted graphs.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "openmpi-bin, python3, python3-h5py, python3-matplotlib, python3-pandas, graphviz")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-networkx, python3-igraph, r-cran-hdf5r, r-cran-igraph")
include(CPack)
