// Compounds by the names of their members, and complex numbers in each of their forms.
#include "format/base/memory.hpp"
#include "format/base/vectorize.hpp"
#include "lib/convert/conversion.hpp"
#include "lib/convert/exact_number.hpp"
#include "lib/convert/name_index.hpp"

namespace slab5::internal {
namespace {

class CompoundConversion final : public Conversion {
 public:
  explicit CompoundConversion(const ConversionTask& task)
      : source_size_(task.source.size()),
        target_size_(task.target.size()),
        block_(std::max<std::size_t>(1, 16 * kKiB / std::max(task.source.size(), task.target.size()))) {}

  Result<void> add(const ConversionTask& whole, const Member& source, const Member& target) {
    SLAB5_TRY(Memory::require(2 * sizeof(Part) * parts_.size() + source.name.size()));
    const ConversionTask task = whole.between(source.type, target.type);
    covered_ += target.type.size();
    Part part{source.offset, target.offset, source.type.size()};
    if (!task.is_plain_copy()) {
      if (!kHasStaticErrors) part.name = source.name;
      Result<ConversionPlan> plan = plan_conversion(task);
      if (!plan) return part.locate(plan.error());
      part.plan = std::move(*plan);
      traits_ = traits_ | part.plan->traits();
      if (kFavoursSpeed) note_number(source, target);
    } else if (!parts_.empty() && parts_.back().is_copy_followed_by(part)) {
      parts_.back().size += part.size;
      return {};
    }
    parts_.push_back(std::move(part));
    return {};
  }

  void keep_other_members() { traits_.partial = true; }

  Result<void> convert(const ConversionRun& run) const override {
    if (kFavoursSpeed && only_clears_gaps(run)) return copy_without_gaps(run), Result<void>();
    // After a failure the loop below finds the member.
    if (kFavoursSpeed && is_row_of_numbers(run) && convert_as_numbers(run)) return {};
    // Member by member, over as many elements as stay in the cache.
    for (std::size_t first = 0; first < run.count; first += block_) {
      const ConversionRun block = run.slice(first, block_);
      if (covered_ < target_size_ && !traits_.partial) zero_each(block, target_size_);
      for (const Part& part : parts_) {
        const ConversionRun member = block.member(part.source_offset, part.target_offset);
        if (part.plan == nullptr) {
          copy_each(member, part.size);
        } else if (!run.only_checks() || part.plan->traits().can_overflow) {
          if (const Result<void> done = part.plan->convert(member); !done) return part.locate(done.error());
        }
      }
    }
    return {};
  }

 private:
  static constexpr std::size_t kMaskSize = 2 * kKiB;

  void note_number(const Member& source, const Member& target) {
    if (!is_number(source.type) || !is_number(target.type)) return;
    if (parts_.empty()) numbers_ = {facts_of(source.type), facts_of(target.type)};
    if (facts_of(source.type) == numbers_.source && facts_of(target.type) == numbers_.target &&
        source.offset == numbers_.count * source.type.size() && target.offset == numbers_.count * target.type.size()) {
      ++numbers_.count;
    }
  }

  /// As complex numbers and points are: on each side, nothing but numbers of one type, in the same order.
  [[nodiscard]] bool is_row_of_numbers(const ConversionRun& run) const {
    return numbers_.count > 1 && numbers_.count == parts_.size() &&
           run.source_stride == numbers_.count * numbers_.source.bits.size &&
           run.target_stride == numbers_.count * numbers_.target.bits.size;
  }

  Result<void> convert_as_numbers(const ConversionRun& run) const {
    return parts_[0].plan->convert({run.source, numbers_.source.bits.size, run.target, numbers_.target.bits.size,
                                    run.count * numbers_.count, run.context});
  }

  /// As when a struct with padding is written, in a run that is long enough to pay for a mask.
  [[nodiscard]] bool only_clears_gaps(const ConversionRun& run) const {
    const auto stays = [](const Part& part) {
      return part.plan == nullptr && part.source_offset == part.target_offset;
    };
    return run.count * target_size_ >= 2 * kMaskSize && target_size_ <= kMaskSize && !traits_.partial &&
           source_size_ == target_size_ && run.source_stride == target_size_ && run.target_stride == target_size_ &&
           std::all_of(parts_.begin(), parts_.end(), stays);
  }

  void copy_without_gaps(const ConversionRun& run) const {
    std::array<std::byte, kMaskSize> mask{};
    const std::size_t step = kMaskSize / target_size_ * target_size_;
    for (const Part& part : parts_) std::fill_n(&mask[part.target_offset], part.size, std::byte{0xFF});
    for (std::size_t done = target_size_; done < step; done *= 2) {
      std::copy_n(mask.data(), std::min(done, step - done), &mask[done]);
    }
    vectorized([step, from = run.source, to = run.target, size = run.count * target_size_, kept = mask.data()] {
      for (std::size_t first = 0; first < size; first += step) {
        const std::size_t count = std::min(step, size - first);
        for (std::size_t at = 0; at < count; ++at) to[first + at] = from[first + at] & kept[at];
      }
    });
  }

  struct Part {
    std::size_t source_offset = 0;
    std::size_t target_offset = 0;
    std::size_t size = 0;
    /// Null for a copy of `size` bytes, which may span several members.
    ConversionPlan plan{};
    std::string name{};

    [[nodiscard]] bool is_copy_followed_by(const Part& next) const {
      return plan == nullptr && source_offset + size == next.source_offset &&
             target_offset + size == next.target_offset;
    }
    [[nodiscard]] Error locate(const Error& error) const {
      return name.empty() ? error : within(error, {"member \"", name, "\""});
    }
  };

  /// The first members, as far as they are converted alike and adjoin.
  struct Numbers {
    TypeFacts source{};
    TypeFacts target{};
    std::size_t count = 0;
  };

  std::vector<Part> parts_;
  Numbers numbers_;
  std::size_t source_size_;
  std::size_t target_size_;
  std::size_t covered_ = 0;
  std::size_t block_;
};

/// The members that the caller's type has are the wanted ones.
Result<ConversionPlan> plan_members(const ConversionTask& task) {
  const Datatype& wanted = task.writing ? task.source : task.target;
  const Datatype& other = task.writing ? task.target : task.source;
  SLAB5_TRY(Memory::require(sizeof(void*) * other.members().size()));
  const NameIndex<Member> others(other.members());
  auto plan = std::make_unique<CompoundConversion>(task);
  for (std::size_t i = 0; i < wanted.members().size(); ++i) {
    const Member& member = wanted.members()[i];
    // Trying its own place first keeps apart the members of a file that gives two the same name.
    const bool in_place = i < other.members().size() && other.members()[i].name == member.name;
    const Member* const match = in_place ? &other.members()[i] : others.find(member.name);
    if (match == nullptr) return fail(ErrorCode::not_found, {"no member \"", member.name, "\" in ", other});
    SLAB5_TRY(task.writing ? plan->add(task, member, *match) : plan->add(task, *match, member));
  }
  if (task.writing && wanted.members().size() < other.members().size()) plan->keep_other_members();
  return ConversionPlan(std::move(plan));
}

struct ComplexParts {
  Member real;
  Member imaginary;
};

bool equals_in_lower_case(std::string_view name, std::string_view lower) {
  return std::equal(name.begin(), name.end(), lower.begin(), lower.end(),
                    [](char given, char wanted) { return given == wanted || given == wanted - 'a' + 'A'; });
}

/// Whether two members have names that writers give to the parts of a complex number, in upper or lower case.
bool name_complex_parts(const Member& real, const Member& imaginary) {
  constexpr std::array<std::array<const char*, 2>, 5> kNames{
      {{"r", "i"}, {"re", "im"}, {"real", "imag"}, {"real", "imaginary"}, {"i", "q"}}};
  return std::any_of(kNames.begin(), kNames.end(), [&](const auto& names) {
    return equals_in_lower_case(real.name, names[0]) && equals_in_lower_case(imaginary.name, names[1]);
  });
}

/// For the format's own class, and for the compounds that stand in for it.
std::optional<ComplexParts> complex_parts(const Datatype& type) {
  if (type.type_class() == TypeClass::complex)
    return ComplexParts{{{}, type.base(), 0}, {{}, type.base(), type.base().size()}};
  const std::span<const Member> members = type.members();
  if (members.size() != 2 || !is_number(members[0].type) || !is_number(members[1].type)) return std::nullopt;
  if (name_complex_parts(members[0], members[1])) return ComplexParts{members[0], members[1]};
  if (name_complex_parts(members[1], members[0])) return ComplexParts{members[1], members[0]};
  return std::nullopt;
}

/// A complex number becomes a real one only if that loses nothing.
class RealPartConversion final : public Conversion {
 public:
  RealPartConversion(ConversionPlan real, Member imaginary)
      : Conversion({.can_overflow = true}), real_(std::move(real)), imaginary_(std::move(imaginary)) {}

  Result<void> convert(const ConversionRun& run) const override {
    for (std::size_t i = 0; i < run.count; ++i) {
      const ExactNumber number = load_number(run.from(i) + imaginary_.offset, facts_of(imaginary_.type));
      if (number.kind != ExactNumber::Kind::zero) {
        return fail(ErrorCode::out_of_range, {"the imaginary part ", number, " does not fit a real number"});
      }
    }
    return real_->convert(run);
  }

 private:
  ConversionPlan real_;
  Member imaginary_;
};

}  // namespace

Result<ConversionPlan> plan_compounds(const ConversionTask& task) {
  if (!kHas<Feature::conversions>) {
    const bool are_compounds =
        task.source.type_class() == TypeClass::compound && task.target.type_class() == TypeClass::compound;
    return are_compounds ? plan_members(task) : missing(Feature::conversions);
  }
  const std::optional<ComplexParts> from = complex_parts(task.source);
  const std::optional<ComplexParts> to = complex_parts(task.target);
  if ((!from && !is_number(task.source)) || (!to && !is_number(task.target))) {
    if (task.source.type_class() != task.target.type_class()) return task.refusal();
    return plan_members(task);
  }
  auto plan = std::make_unique<CompoundConversion>(task);
  SLAB5_TRY(
      plan->add(task, from ? from->real : Member{{}, task.source, 0}, to ? to->real : Member{{}, task.target, 0}));
  if (from && to) SLAB5_TRY(plan->add(task, from->imaginary, to->imaginary));
  if (to || task.overflow == Overflow::clip) return ConversionPlan(std::move(plan));
  if (from->imaginary.type.float_fields().exponent_size > kWidestExponent) return task.refusal();
  return make_plan<RealPartConversion>(std::move(plan), from->imaginary);
}

}  // namespace slab5::internal
