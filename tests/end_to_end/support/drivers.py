"""The real drivers that need no GPU, as `scripts/test` installs them. None is registered with the system."""

from pathlib import Path

BUILD = Path(__file__).resolve().parents[3] / "build"


def from_conda(name):
    prefix = BUILD / "drivers" / name
    # Debian's programs would otherwise load a C++ library that is too old for the driver.
    return {"OCL_ICD_VENDORS": f"{prefix}/etc/OpenCL/vendors", "LD_PRELOAD": f"{prefix}/lib/libstdc++.so.6"}


def from_debian(library):
    places = [BUILD / "unpacked" / library, Path("/", library)]
    return {"OCL_ICD_VENDORS": str(next((place for place in places if place.exists()), places[0]))}


# Each has the variables that make it the only driver.
DRIVERS = {
    "pocl3": from_debian("etc/OpenCL/vendors/pocl.icd"),
    "pocl6": from_conda("pocl6"),
    "pocl7": from_conda("pocl7"),
    "intel": from_conda("intel"),
    "rusticl": from_debian("usr/lib/x86_64-linux-gnu/libRusticlOpenCL.so.1") | {"RUSTICL_ENABLE": "llvmpipe"},
    "oclgrind": from_debian("usr/lib/oclgrind/liboclgrind-rt-icd.so"),
}


def is_installed(name):
    return Path(DRIVERS[name]["OCL_ICD_VENDORS"]).exists()
