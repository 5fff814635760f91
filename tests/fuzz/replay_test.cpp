// Runs the fuzz targets in an ordinary build, on their seeds and on a few mutations of them.
#include <gtest/gtest.h>

#include <slab5/mutate.hpp>

#include "tests/fuzz/targets.hpp"

namespace slab5::fuzz {
namespace {

class FuzzTarget : public testing::TestWithParam<std::size_t> {};

// A target aborts if a promise breaks.
TEST_P(FuzzTarget, HoldsOnItsSeeds) {
  const Target& target = all_targets()[GetParam()];
  Seeds seeds = seeds_for(target);
  ASSERT_FALSE(seeds.empty());
  for (std::vector<std::byte>& seed : seeds) {
    target.run(seed);
    if (target.takes_file && mutate(seed, GetParam())) target.run(seed);
  }
}

INSTANTIATE_TEST_SUITE_P(All, FuzzTarget, testing::Range<std::size_t>(0, all_targets().size()),
                         [](const auto& tested) { return std::string(all_targets()[tested.param].name); });

}  // namespace
}  // namespace slab5::fuzz
