"""A recipe for Spack 1. UNTESTED: it has not been run through Spack. See docs/install.md."""
from spack.package import depends_on, license, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Graphsel(CMakePackage):  # type: ignore[misc]
    """Selection of graphical models across groups: an MPI engine, a C library and a command."""

    has_code = False  # built from a checkout, with `spack dev-build`
    version("0.1.0")
    license("MIT")

    # SPRNG 2, libcsv and ReadStat come from the system. Spack's SPRNG has another interface.
    depends_on("c", type="build")
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("mpi")
    depends_on("hdf5~mpi")
    depends_on("openblas")
    depends_on("iconv")
    depends_on("libyaml")
    depends_on("zlib-api")
    depends_on("python@3.9:", type="run")
    depends_on("py-h5py~mpi", type="run")
    depends_on("py-matplotlib", type="run")
    depends_on("py-pandas", type="run")
    depends_on("graphviz", type="run")
