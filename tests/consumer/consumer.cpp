// Another project's program. It has exceptions and RTTI, and derives from one of slab5's interfaces.
#include <cstdio>

#ifdef AMALGAMATED
#include "slab5.hpp"
#else
#include <slab5/inspect.hpp>
#include <slab5/slab5.hpp>
#endif

#ifdef EXPECTED_MAX_RANK
static_assert(slab5::max_rank == EXPECTED_MAX_RANK);
#endif

struct EmptyDriver final : slab5::Driver {
  slab5::Result<void> read(std::uint64_t /*offset*/, std::span<std::byte> /*target*/) override { return {}; }
  slab5::Result<std::uint64_t> size() override { return 0; }
};

int main() {
  const std::vector<double> values(1000, 2.5);
  const auto file = slab5::File::create("consumer.h5", {.overwrite = true}).value();
  file.write("values", values, {.filters = {slab5::deflate()}}).value();
  file.close().value();
  if (slab5::File::open("consumer.h5").value().read<std::vector<double>>("values").value() != values) return 1;
  if (slab5::Inspector::open("consumer.h5").value().check().value().severity() > slab5::Severity::note) return 1;
  try {
    slab5::File::open(std::make_shared<EmptyDriver>()).value();
  } catch (const slab5::Exception& exception) {
    std::printf("slab5 %s works: %s\n", SLAB5_VERSION, exception.what());
    return 0;
  }
  return 1;
}
