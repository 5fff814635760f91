// Each line that starts with MISUSE must give exactly one error, which has the text in quotes.
#include <map>
#include <slab5/slab5.hpp>

struct Undescribed {
  int number;
};
enum class Unnamed { first };
enum class Aliased { first, also_first = first };
struct LikeEigen : std::array<double, 3> {
  static constexpr int SizeAtCompileTime = 3;
};
struct HoldsPointer {
  int* number;
};
SLAB5_COMPOUND(HoldsPointer, number);

#define MISUSE(message, ...) static_assert(true)  // check_misuse.py lets them through.

MISUSE("one value twice", SLAB5_ENUM(Aliased, first, also_first));

void misuse([[maybe_unused]] const slab5::File& file, [[maybe_unused]] const slab5::Dataset& dataset) {
  MISUSE("unsupported type", file.write("x", Undescribed{}).value());
  MISUSE("unsupported type", file.write("x", std::map<int, Undescribed>{}).value());
  MISUSE("unsupported type", file.write("x", std::wstring()).value());
  MISUSE("unsupported type", file.set_attribute("x", Unnamed::first).value());
  MISUSE("unsupported type", file.read<std::vector<std::vector<Undescribed>>>("x").value());
  MISUSE("unsupported type", file.create_dataset<HoldsPointer>("x", {}).value());
  MISUSE("unsupported type", dataset.append(static_cast<const float*>(nullptr)).value());
  MISUSE("unsupported type", slab5::Value(std::pair(1, Undescribed())).elements().type.ddl().clear());
  MISUSE("unsupported type", file.write("x", LikeEigen{}).value());
  MISUSE("cannot read into", file.attribute<std::string_view>("x").value());
  MISUSE("cannot read into", dataset.read<std::span<int>>().value());
  MISUSE("cannot read into", dataset.read_into(std::span<const int>()).value());
  MISUSE("cannot read into", dataset.read_into(static_cast<const std::vector<bool>&>(std::vector<bool>())).value());
  MISUSE("a visitor returns", file.for_each_link([](const slab5::Link&) { return true; }).value());
  MISUSE("nodiscard", file.write("x", 1));
}
