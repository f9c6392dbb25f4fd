// Molecular dynamics with Debian's OpenMM: a box of rigid water, with particle mesh Ewald. OpenMM chooses the
// fastest device itself. scripts/bench builds this.
//   stint-bench-openmm water molecules=N steps=N out=FOLDER
#include <OpenMM.h>

#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <vector>

#include "tests/benchmarks/settings.hpp"

namespace {

using OpenMM::Vec3;

// The constants are those of the TIP3P model, in nanometres. Returns the atoms' places, on a lattice.
std::vector<Vec3> fill_with_water(OpenMM::System& system, int molecules) {
  constexpr double spacing = 0.32;
  const int side = static_cast<int>(std::ceil(std::cbrt(molecules)));
  const double box = side * spacing;
  system.setDefaultPeriodicBoxVectors({box, 0, 0}, {0, box, 0}, {0, 0, box});
  auto* forces = new OpenMM::NonbondedForce;
  system.addForce(forces);
  forces->setNonbondedMethod(OpenMM::NonbondedForce::PME);
  forces->setCutoffDistance(0.9);
  std::vector<Vec3> places;
  for (int i = 0; i < molecules; ++i) {
    const Vec3 oxygen = Vec3(i % side, i / side % side, i / side / side) * spacing;
    const double turn = i % 2 == 0 ? 1 : -1;
    places.insert(places.end(),
                  {oxygen, oxygen + Vec3(0.09572, 0, 0) * turn, oxygen + Vec3(-0.024, 0.09266, 0) * turn});
    for (const bool is_oxygen : {true, false, false}) {
      system.addParticle(is_oxygen ? 15.999 : 1.008);
      forces->addParticle(is_oxygen ? -0.834 : 0.417, 0.315075, is_oxygen ? 0.635968 : 0);
    }
    for (const auto& [a, b] : {std::pair(0, 1), {0, 2}, {1, 2}}) {
      system.addConstraint(3 * i + a, 3 * i + b, a == 0 ? 0.09572 : 0.15139);
      forces->addException(3 * i + a, 3 * i + b, 0, 1, 0);
    }
  }
  return places;
}

}  // namespace

int main(int count, char** words) {
  const baseline::Settings settings(count, words);
  OpenMM::Platform::loadPluginsFromDirectory(OpenMM::Platform::getDefaultPluginsDirectory());
  OpenMM::System system;
  const auto places = fill_with_water(system, static_cast<int>(settings.number("molecules")));
  OpenMM::LangevinMiddleIntegrator integrator(300, 5, 0.001);
  integrator.setRandomNumberSeed(1);
  OpenMM::Context context(system, integrator, OpenMM::Platform::getPlatformByName("OpenCL"));
  context.setPositions(places);
  // The first steps build the kernels.
  integrator.step(10);
  context.getState(OpenMM::State::Positions);

  const auto began = std::chrono::steady_clock::now();
  integrator.step(static_cast<int>(settings.number("steps")));
  const auto reached = context.getState(OpenMM::State::Positions).getPositions();
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;

  const std::filesystem::path folder = settings.text("out");
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "places.raw", std::ios::binary)
      .write(reinterpret_cast<const char*>(reached.data()), reached.size() * sizeof(Vec3));
  std::cout << "{\"compute\": " << took.count() << "}\n";
}
