// Parts that stay as they are.
#include "lib/convert/conversion.hpp"
#include "lib/convert/copy_strided.hpp"

namespace slab5::internal {
namespace {

class CopyConversion final : public Conversion {
 public:
  CopyConversion(std::size_t size, std::size_t padded_size) : size_(size), padded_size_(padded_size) {}

  Result<void> convert(const ConversionRun& run) const override {
    if (padded_size_ > size_) zero_each(run, padded_size_);
    copy_each(run, size_);
    return {};
  }

 private:
  std::size_t size_;
  std::size_t padded_size_;
};

}  // namespace

void copy_each(const ConversionRun& run, std::size_t size) {
  if (run.only_checks()) return;
  if (run.source_stride == size && run.target_stride == size)
    return copy_bytes({run.source, run.count * size}, run.target);
  copy_strided(run.target, run.target_stride, run.source, run.source_stride, size, run.count);
}

void zero_each(const ConversionRun& run, std::size_t size) {
  if (run.only_checks()) return;
  const bool is_dense = run.target_stride == size;
  if (static constexpr std::array<std::byte, 64> kZeros{}; kFavoursSpeed && !is_dense && size <= kZeros.size()) {
    return copy_strided(run.target, run.target_stride, kZeros.data(), 0, size, run.count);
  }
  for (std::size_t i = 0; i < (is_dense ? 1 : run.count); ++i)
    std::memset(run.to(i), 0, is_dense ? run.count * size : size);
}

ConversionPlan plan_copy(std::size_t size, std::size_t padded_size) {
  return make_plan<CopyConversion>(size, padded_size);
}

}  // namespace slab5::internal
