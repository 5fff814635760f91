// The family driver: one address space cut into numbered files of equal size.
#include <charconv>
#include <optional>
#include <slab5/drivers.hpp>
#include <vector>

#include "lib/driver/file_set.hpp"

namespace slab5 {
namespace internal {
namespace {

/// A printf format with one integer field. It is parsed here and never given to printf.
struct FamilyPattern {
  std::string before;
  std::string after;
  std::size_t width = 0;
  char padding = ' ';

  static std::optional<FamilyPattern> parse(std::string_view path) {
    constexpr std::size_t kWidestField = 32;
    FamilyPattern pattern;
    std::string* text = &pattern.before;
    const char* const end = path.data() + path.size();
    for (const char* at = path.data(); at != end; ++at) {
      if (*at != '%' || (++at != end && *at == '%')) {
        *text += *at;
        continue;
      }
      if (at == end || text == &pattern.after) return std::nullopt;
      if (*at == '0') pattern.padding = '0';
      at = std::from_chars(at, end, pattern.width).ptr;
      if (at == end || (*at != 'd' && *at != 'i' && *at != 'u') || pattern.width > kWidestField) return std::nullopt;
      text = &pattern.after;
    }
    return text == &pattern.after ? std::optional(pattern) : std::nullopt;
  }

  [[nodiscard]] std::string name(std::size_t index) const {
    const std::string number = join({index});
    return join({before, std::string(width - std::min(width, number.size()), padding), number, after});
  }
};

class FamilyDriver final : public FileSet {
 public:
  FamilyDriver(FamilyPattern pattern, const FamilyOptions& options)
      : pattern_(std::move(pattern)), factory_(options.members), layout_{.member_size = options.member_size} {}

  Result<void> open(Access access) {
    overwrites_ = access == Access::open_or_create;
    SLAB5_TRY(add_member(access));
    Result<void> added;
    while (added) added = add_member(access == Access::read ? access : Access::read_write);
    if (added.error().code() != ErrorCode::not_found) return added;
    if (access == Access::create_new && members_.size() > 1) {
      members_.clear();
      SLAB5_TRY(factory_->remove(pattern_.name(0)));
      return fail(ErrorCode::exists, {"cannot create it: ", pattern_.name(1), " exists"});
    }
    return overwrites_ ? Result<void>() : guess_member_size();
  }

  [[nodiscard]] const DriverInformation& layout() const override { return layout_; }
  Result<void> adopt(const DriverInformation& layout) override {
    if (layout.member_size == 0)
      return fail(ErrorCode::invalid_argument, {"it is a split or multi file, not a family"});
    SLAB5_TRY_ASSIGN(const std::uint64_t first, members_[0]->size());
    if (first > layout.member_size) {
      return fail(ErrorCode::damaged,
                  {"its first member has ", first, " bytes, but the family's size is ", layout.member_size});
    }
    layout_ = layout;
    return {};
  }
  Result<std::uint64_t> end_of(std::uint64_t /*start*/) override { return size(); }

  Result<void> read(std::uint64_t offset, MutableBytes target) override {
    while (!target.empty() && offset / member_size() < members_.size()) {
      const std::size_t count = part_at(offset, target.size());
      SLAB5_TRY(member_at(offset).read(offset % member_size(), target.first(count)));
      offset += count;
      target = target.subspan(count);
    }
    std::fill(target.begin(), target.end(), std::byte{0});
    return {};
  }

  Result<std::uint64_t> size() override {
    for (std::size_t index = members_.size(); index-- > 0;) {
      SLAB5_TRY_ASSIGN(const std::uint64_t last, members_[index]->size());
      if (last > 0) return checked_add(checked_multiply(index, member_size()), last);
    }
    return std::uint64_t{0};
  }

  Result<void> lock(Lock kind) override {
    lock_ = kind;
    for (const auto& member : members_) SLAB5_TRY(member->lock(kind));
    return {};
  }
  [[nodiscard]] bool reads_concurrently() const override {
    return std::all_of(members_.begin(), members_.end(),
                       [](const auto& member) { return member->reads_concurrently(); });
  }

#if SLAB5_WRITE
  Result<void> write(std::uint64_t offset, Bytes bytes) override {
    while (!bytes.empty()) {
      const std::size_t count = part_at(offset, bytes.size());
      SLAB5_TRY(reach(offset / member_size()));
      SLAB5_TRY(member_at(offset).write(offset % member_size(), bytes.first(count)));
      offset += count;
      bytes = bytes.subspan(count);
    }
    return {};
  }

  Result<void> truncate(std::uint64_t size) override {
    const std::uint64_t last = size == 0 ? 0 : (size - 1) / member_size();
    SLAB5_TRY(reach(last));
    while (members_.size() > last + 1) {
      // A power cut may undo the removal, unless the first sync, which covers the directory, is still to come.
      // The member must then be empty, since a journal is found by the family's size.
      SLAB5_TRY(members_.back()->truncate(0));
      if (was_synced_) SLAB5_TRY(members_.back()->sync());
      members_.pop_back();
      unsynced_.pop_back();
      SLAB5_TRY(factory_->remove(pattern_.name(members_.size())));
    }
    return members_.back()->truncate(size - last * member_size());
  }

  Result<void> sync() override {
    for (std::size_t index = 0; index < members_.size(); ++index) {
      if (unsynced_[index] != 0) SLAB5_TRY(members_[index]->sync());
      unsynced_[index] = 0;
    }
    was_synced_ = true;
    return {};
  }

 private:
  /// Makes the members up to `index`, and notes that it is about to change.
  Result<void> reach(std::uint64_t index) {
    while (members_.size() <= index) {
      const std::string name = pattern_.name(members_.size());
      SLAB5_TRY(clear_name(pattern_.name(members_.size() + 1)));
      unsynced_.back() = 1;
      SLAB5_TRY(members_.back()->truncate(member_size()));
      SLAB5_TRY_ASSIGN(auto member, take_over(name, Access::open_or_create));
      SLAB5_TRY(member->truncate(0));
      add(std::move(member));
    }
    unsynced_[static_cast<std::size_t>(index)] = 1;
    return {};
  }

  /// A file that follows a new member would join the family.
  Result<void> clear_name(const std::string& name) {
    const Result<std::unique_ptr<Driver>> file = take_over(name, Access::read);
    if (file) return factory_->remove(name);
    return file.error().code() == ErrorCode::not_found ? Result<void>() : file.error();
  }

  /// Opens and locks a file whose content may go. An empty one is a member that a power cut has brought back.
  Result<std::unique_ptr<Driver>> take_over(const std::string& name, Access access) {
    SLAB5_TRY_ASSIGN(auto file, open_member(name, access));
    const Result<void> locked = lock_ == Lock::none ? Result<void>() : file->lock(lock_);
    if (!locked && locked.error().code() != ErrorCode::unsupported) return locked.error().within(name);
    SLAB5_TRY_ASSIGN(const std::uint64_t size, file->size());
    if (size == 0 || overwrites_) return file;
    return fail(ErrorCode::exists, {"the family cannot grow, since ", name, " exists; a power cut may have left it"});
  }

  bool was_synced_ = false;
#endif

 private:
  [[nodiscard]] std::uint64_t member_size() const { return layout_.member_size; }
  Driver& member_at(std::uint64_t offset) { return *members_[static_cast<std::size_t>(offset / member_size())]; }
  [[nodiscard]] std::size_t part_at(std::uint64_t offset, std::size_t size) const {
    return static_cast<std::size_t>(std::min<std::uint64_t>(size, member_size() - offset % member_size()));
  }

  Result<std::unique_ptr<Driver>> open_member(const std::string& name, Access access) const {
    auto member = factory_->open(name, access);
    if (!member) return member.error().within(name);
    return member;
  }
  void add(std::unique_ptr<Driver> member) {
    members_.push_back(std::move(member));
    unsynced_.push_back(1);
  }
  Result<void> add_member(Access access) {
    SLAB5_TRY_ASSIGN(auto member, open_member(pattern_.name(members_.size()), access));
    add(std::move(member));
    return {};
  }

  /// Until the superblock states the size, which an old one never does, the first member shows it.
  Result<void> guess_member_size() {
    SLAB5_TRY_ASSIGN(const std::uint64_t first, members_[0]->size());
    SLAB5_TRY_ASSIGN(const std::uint64_t whole, size());
    if (first > 0 && (whole > first || first > member_size())) layout_.member_size = first;
    return {};
  }

  FamilyPattern pattern_;
  DriverChoice factory_;
  DriverInformation layout_;
  std::vector<std::unique_ptr<Driver>> members_;
  std::vector<std::uint8_t> unsynced_;
  Lock lock_ = Lock::none;
  bool overwrites_ = false;
};

class FamilyFactory final : public DriverFactory {
 public:
  explicit FamilyFactory(FamilyOptions options) : options_(std::move(options)) {
    if (!options_.members) options_.members = sec2();
  }

  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    constexpr std::uint64_t kSmallestMember = 256;
    std::optional<FamilyPattern> pattern = FamilyPattern::parse(path);
    if (!pattern) return fail(ErrorCode::invalid_argument, {"a family's name needs one number field, such as %05d"});
    if (options_.member_size < kSmallestMember) {
      return fail(ErrorCode::invalid_argument,
                  {"a family's members need at least ", kSmallestMember, " bytes, not ", options_.member_size});
    }
    SLAB5_TRY_ASSIGN(pattern->before, options_.members->lasting_name(pattern->before));
    auto driver = std::make_unique<FamilyDriver>(*std::move(pattern), options_);
    SLAB5_TRY(driver->open(access));
    return driver;
  }

 private:
  FamilyOptions options_;
};

}  // namespace

bool is_family_pattern(std::string_view path) { return FamilyPattern::parse(path).has_value(); }

}  // namespace internal

DriverChoice family(const FamilyOptions& options) { return std::make_shared<internal::FamilyFactory>(options); }

}  // namespace slab5
