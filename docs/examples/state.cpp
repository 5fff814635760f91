// A simulation's whole state in one call, with times, pairs and an element type of its own.
#include <chrono>
#include <cstdio>
#include <map>
#include <slab5/slab5.hpp>

class Kelvin {
 public:
  explicit Kelvin(double degrees = 0) : degrees_(degrees) {}
  [[nodiscard]] double degrees() const { return degrees_; }
  bool operator==(const Kelvin&) const = default;

 private:
  double degrees_;
};

template <>
struct slab5::Stored<Kelvin> {
  static double store(Kelvin temperature) { return temperature.degrees(); }
  static Kelvin load(double degrees) { return Kelvin(degrees); }
};

namespace {

enum class Phase : std::uint8_t { solid, liquid, gas };
SLAB5_ENUM(Phase, solid, liquid, gas);

struct Species {
  Phase phase{};
  std::vector<Kelvin> temperatures;
  bool operator==(const Species&) const = default;
};
SLAB5_GROUP(Species, phase, temperatures);

struct State {
  std::chrono::sys_seconds started;
  std::chrono::milliseconds elapsed{};
  std::map<std::string, Species> species;
  std::vector<std::pair<int, double>> residuals;
  std::optional<std::string> warning;
  bool operator==(const State&) const = default;
};
SLAB5_GROUP(State, started, elapsed, species, residuals, warning);

}  // namespace

int main() {
  using namespace std::chrono_literals;
  State state{.started = std::chrono::sys_days(2024y / 3 / 1) + 12h,
              .elapsed = 1500ms,
              .species = {{"argon", {Phase::gas, {Kelvin(90), Kelvin(95)}}}, {"ice", {Phase::solid, {Kelvin(260)}}}},
              .residuals = {{1, 0.5}, {2, 0.25}},
              .warning = "not converged"};
  auto file = slab5::File::create("state.h5", {.overwrite = true}).value();
  file.write("state", state).value();

  state.species.erase("ice");
  state.warning.reset();
  file.write("state", state, {.replace = true}).value();
  auto restored = file.read<State>("state").value();

  auto phase = file.read<std::string>("state/species/argon/phase").value();  // "gas"
  std::printf("argon is a %s\n", phase.c_str());

  // Ten points of float32[3], of which the buffer has the first and the last in its rows 1 and 2.
  auto point = slab5::Datatype::of<std::array<float, 3>>();
  auto points = file.create_dataset("points", point, {.shape = {10}}).value();
  const std::vector<std::array<float, 3>> buffer{{0, 0, 0}, {1, 2, 3}, {4, 5, 6}};
  const slab5::Hyperslab rows{.start = {1}, .count = {2}};
  points.write(buffer, slab5::Selection::points({{0}, {9}}), {.memory = rows}).value();
  file.close().value();
  return restored == state && phase == "gas" ? 0 : 1;
}
