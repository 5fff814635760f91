// Calls that need more from operator new than a MemoryBlock's reserve, in a block that is ever less full.
#pragma once

#include <slab5/memory_block.hpp>
#include <slab5/slab5.hpp>
#include <string>
#include <vector>

namespace slab5::test {

enum class Mood : std::uint8_t { a_first_rather_long_enumerator, a_second_rather_long_enumerator };
SLAB5_ENUM(Mood, a_first_rather_long_enumerator, a_second_rather_long_enumerator);

/// Its gaps keep a conversion from joining the members.
template <int Number>
struct Channel {
  std::uint8_t the_state_of_this_channel;
  std::uint32_t the_count_of_this_channel;
  Mood mood;
  std::array<std::uint16_t, 2> levels;
};
template <int Number>
constexpr auto slab5_members(const Channel<Number>* /*type*/) {
  using C = Channel<Number>;
  return detail::MemberList<false, &C::the_state_of_this_channel, &C::the_count_of_this_channel, &C::mood, &C::levels>{
      {"the_state_of_this_channel", "the_count_of_this_channel", "mood", "levels"}};
}

struct Wide {
  Channel<0> a;
  Channel<1> b;
  Channel<2> c;
  Channel<3> d;
  Channel<4> e;
  bool f;
  std::uint32_t g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z;
};
SLAB5_COMPOUND(Wide, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z);

/// Takes all of the block but one piece of about `left` bytes, for as long as it lives.
class Squeeze {
 public:
  explicit Squeeze(std::size_t left) {
    void* const kept = MemoryBlock::allocate(left);
    if (kept == nullptr) return;
    for (std::size_t size = std::size_t{1} << 16U; size >= sizeof(void*); size /= 2) {
      while (void* const piece = MemoryBlock::allocate(size)) last_ = ::new (piece) void*(last_);
    }
    MemoryBlock::release(kept);
  }
  Squeeze(const Squeeze&) = delete;
  Squeeze& operator=(const Squeeze&) = delete;
  ~Squeeze() {
    while (last_ != nullptr) MemoryBlock::release(std::exchange(last_, *static_cast<void**>(last_)));
  }

  /// False if the block had no such piece.
  [[nodiscard]] bool is_tight() const { return last_ != nullptr; }

 private:
  void* last_ = nullptr;
};

class TightBlock {
 public:
  /// The block must outlive the program's last use of the types above, which come from it.
  static constexpr std::size_t kSize = 48 * MemoryBlock::kDefaultReserve;

  /// Each call must give ErrorCode::limit until it succeeds. `step` is what it gets more after each failure.
  static Result<void> run(const std::shared_ptr<Driver>& driver, std::size_t step) {
    SLAB5_TRY_ASSIGN(const File file, File::create(driver, {.limits = {.memory = 8 * kLarge}}));
    SLAB5_TRY(file.flush());
    const TightBlock test(file, step);
    SLAB5_TRY(test.with_types());
    SLAB5_TRY(test.with_paths());
    SLAB5_TRY(test.with_attributes());
    return file.close();
  }

 private:
  static constexpr std::size_t kLarge = MemoryBlock::kDefaultReserve + 500;
  static constexpr std::size_t kLongestPath = MemoryBlock::kDefaultReserve / 8;

  TightBlock(const File& file, std::size_t step) : file_(file), step_(step) {}

  template <class Call>
  Result<void> sweep(Call call) const {
    return sweep_results([&]() -> Result<void> {
      SLAB5_TRY(call());
      return {};
    });
  }
  Result<void> sweep_results(FunctionRef<Result<void>()> call) const {
    for (std::size_t left = 0;; left += step_) {
      const Squeeze squeeze(left);
      const Result<void> result = call();
      if (result) return {};
      if (result.error().code() != ErrorCode::limit || (left > 0 && !squeeze.is_tight())) return result;
    }
  }

  Result<void> with_types() const {
    const DatasetOptions growing{.shape = {0}, .max_shape = {unlimited}};
    SLAB5_TRY(sweep([&] { return file_.create_dataset<Wide>("wide", growing); }));
    SLAB5_TRY(sweep([&] { return file_.dataset("wide"); }));
    SLAB5_TRY_ASSIGN(const Dataset wide, file_.dataset("wide"));
    SLAB5_TRY(sweep([&] { return wide.append(Wide{}); }));
    SLAB5_TRY(sweep([&] { return wide.read<std::vector<Wide>>(); }));
    SLAB5_TRY(sweep([&] { return wide.set_attribute("first use", Channel<5>{}); }));
    SLAB5_TRY(sweep([&] { return wide.attribute<Channel<6>>("first use"); }));

    const std::vector<std::array<std::uint8_t, 1>> column(kLarge / 16);
    SLAB5_TRY(file_.write("column", column));
    return sweep([&] { return file_.read<std::vector<std::vector<std::uint8_t>>>("column"); });
  }

  Result<void> with_paths() const {
    const std::string longest = std::string(kLongestPath - 4, 'g') + "/d";
    const DatasetOptions growing{.shape = {0}, .max_shape = {unlimited}};
    SLAB5_TRY(sweep([&] { return file_.create_dataset<int>(longest, growing); }));
    SLAB5_TRY(sweep([&] { return file_.dataset(longest).and_then([](const Dataset& it) { return it.append(1); }); }));
    SLAB5_TRY(sweep([&] { return file_.links(); }));

    const std::string too_long(kLarge, 'n');
    const Squeeze squeeze(MemoryBlock::kDefaultReserve + kLongestPath);
    if (file_.create_group(too_long) || file_.dataset(too_long))
      return Error(ErrorCode::damaged, "a path was too long");
    return {};
  }

  Result<void> with_attributes() const {
    SLAB5_TRY_ASSIGN(const Group few, file_.create_group("few"));
    const std::string text(kLarge, 't');
    SLAB5_TRY(sweep([&] { return few.set_attribute("text", text); }));
    SLAB5_TRY(sweep([&] { return few.attribute<std::string>("text"); }));
    SLAB5_TRY(sweep([&] { return few.set_attribute(text, 1); }));
    SLAB5_TRY(sweep([&] { return few.attribute<int>(text); }));
    SLAB5_TRY(sweep([&] { return few.open_attribute(text); }));

    SLAB5_TRY_ASSIGN(const Group many, file_.create_group("many"));
    for (std::size_t index = 0; index < kLarge / sizeof(std::string); ++index) {
      SLAB5_TRY(many.set_attribute("a name that needs memory " + std::to_string(index), 1));
    }
    for (const Group* group : {&few, &many}) {
      SLAB5_TRY(sweep([&] { return group->attribute_names(); }));
      SLAB5_TRY(sweep([&] { return group->attribute_list(); }));
    }
    return {};
  }

  const File& file_;
  std::size_t step_;
};

}  // namespace slab5::test
