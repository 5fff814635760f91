// The family driver: one address space cut into numbered files of equal size.
#include <charconv>
#include <optional>
#include <slab5/drivers.hpp>
#include <vector>

#include "lib/driver/file_set.hpp"
#include "lib/driver/file_set_overwrite.hpp"
#include "lib/driver/path.hpp"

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

Error no_number_field() {
  return fail(ErrorCode::invalid_argument, {"a family's name needs one number field, such as %05d"});
}

class FamilyDriver final : public FileSet {
 public:
  FamilyDriver(FamilyPattern pattern, const FamilyOptions& options)
      : pattern_(std::move(pattern)), factory_(options.members), layout_{.member_size = options.member_size} {}

  Result<void> open(Access access) {
    overwrites_ = access == Access::open_or_create;
    const auto paths = [&](std::size_t index) { return std::optional(pattern_.name(index)); };
    SLAB5_TRY_ASSIGN(factory_, after_interrupted_overwrite(factory_, paths, access));
    if (access != Access::read) hold_directory();
    SLAB5_TRY(add_member(access));
    Result<void> added;
    while (added) added = add_member(access == Access::read ? access : Access::read_write);
    if (added.error().code() != ErrorCode::not_found) return added;
    if (access == Access::create_new && members_.size() > 1) {
      members_.clear();
      SLAB5_TRY(remove_member(0));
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
  Result<std::uint64_t> end_of(std::uint64_t /*start*/) override {
    // A member that has told its size can tell later that it has been truncated.
    for (; measured_ < members_.size(); ++measured_) SLAB5_TRY(members_[measured_]->size());
    return size();
  }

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
    for (const auto& member : spare_) SLAB5_TRY(member->lock(kind));
    return {};
  }
  [[nodiscard]] std::string identity() const override { return members_[0]->identity(); }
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
    while (members_.size() > last + 1) SLAB5_TRY(drop_last_member());
    return members_.back()->truncate(size - last * member_size());
  }

  Result<void> sync() override {
    SLAB5_TRY(sync_status_);
    for (std::size_t index = 0; index < members_.size(); ++index) {
      if (unsynced_[index] != 0) SLAB5_TRY(sync_member(*members_[index]));
      unsynced_[index] = 0;
    }
    was_synced_ = true;
    return {};
  }

  Result<bool> stage() override {
    SLAB5_TRY_ASSIGN(is_staged_, members_[0]->stage());
    while (is_staged_ && members_.size() > 1) spare_.push_back(take_last_member());
    return is_staged_;
  }

  Result<void> publish() override {
    std::vector<Driver*> members(members_.size());
    std::transform(members_.begin(), members_.end(), members.begin(), [](const auto& member) { return member.get(); });
    SLAB5_TRY(publish_together(members, [&]() -> Result<void> {
      for (; !spare_.empty(); spare_.erase(spare_.begin())) {
        SLAB5_TRY(remove_member(members_.size() + spare_.size() - 1));
      }
      return {};
    }));
    if (std::exchange(is_staged_, false)) std::fill(unsynced_.begin(), unsynced_.end(), 1);
    return {};
  }

 private:
  /// A failure sticks, since the system may have dropped the pages that it could not write.
  Result<void> sync_member(Driver& member) {
    if (sync_status_) sync_status_ = member.sync();
    return sync_status_;
  }

  std::unique_ptr<Driver> take_last_member() {
    std::unique_ptr<Driver> member = std::move(members_.back());
    members_.pop_back();
    unsynced_.pop_back();
    return member;
  }

  Result<void> drop_last_member() {
    if (is_staged_) {
      spare_.push_back(take_last_member());
      return {};
    }
    // A power cut may undo the removal, unless the first sync, which covers the directory, is still to come.
    // The member must then be empty, since a journal is found by the family's size.
    SLAB5_TRY(members_.back()->truncate(0));
    if (was_synced_) SLAB5_TRY(sync_member(*members_.back()));
    take_last_member();
    return remove_member(members_.size());
  }

  /// Makes the members up to `index`, and notes that it is about to change.
  Result<void> reach(std::uint64_t index) {
    while (members_.size() <= index) {
      if (spare_.empty()) SLAB5_TRY(clear_name(members_.size() + 1));
      unsynced_.back() = 1;
      SLAB5_TRY(members_.back()->truncate(member_size()));
      SLAB5_TRY_ASSIGN(auto member, next_member());
      add(std::move(member));
    }
    unsynced_[static_cast<std::size_t>(index)] = 1;
    return {};
  }

  /// An empty member to follow the last one.
  Result<std::unique_ptr<Driver>> next_member() {
    if (!is_staged_) {
      SLAB5_TRY_ASSIGN(auto member, take_over(members_.size(), Access::open_or_create));
      SLAB5_TRY(member->truncate(0));
      return member;
    }
    if (spare_.empty()) {
      SLAB5_TRY_ASSIGN(auto member, take_over(members_.size(), Access::open_or_create));
      spare_.push_back(std::move(member));
    }
    SLAB5_TRY(stage_or_empty(*spare_.back()));
    std::unique_ptr<Driver> member = std::move(spare_.back());
    spare_.pop_back();
    return member;
  }

  /// A file that follows a new member would join the family.
  Result<void> clear_name(std::size_t index) {
    const Result<std::unique_ptr<Driver>> file = take_over(index, Access::read);
    if (file) return remove_member(index);
    return file.error().code() == ErrorCode::not_found ? Result<void>() : file.error();
  }

  /// Opens and locks a file whose content may go. An empty one is a member that a power cut has brought back.
  Result<std::unique_ptr<Driver>> take_over(std::size_t index, Access access) {
    const std::string name = pattern_.name(index);
    SLAB5_TRY_ASSIGN(auto file, open_member(index, access));
    const Result<void> locked = lock_ == Lock::none ? Result<void>() : file->lock(lock_);
    if (!locked && locked.error().code() != ErrorCode::unsupported) return locked.error().within(name);
    SLAB5_TRY_ASSIGN(const std::uint64_t size, file->size());
    if (size == 0 || overwrites_) return file;
    return fail(ErrorCode::exists, {"the family cannot grow, since ", name, " exists; a power cut may have left it"});
  }

  Result<void> sync_status_;
  bool was_synced_ = false;
  /// Between stage() and publish().
  bool is_staged_ = false;
#endif

 private:
  [[nodiscard]] std::uint64_t member_size() const { return layout_.member_size; }
  Driver& member_at(std::uint64_t offset) { return *members_[static_cast<std::size_t>(offset / member_size())]; }
  [[nodiscard]] std::size_t part_at(std::uint64_t offset, std::size_t size) const {
    return static_cast<std::size_t>(std::min<std::uint64_t>(size, member_size() - offset % member_size()));
  }

  /// A writer adds members later, when the directory may have been renamed or the working directory changed.
  void hold_directory() {
    DriverChoice held = factory_->in_directory(directory_of(pattern_.before));
    if (held == nullptr) return;
    factory_ = std::move(held);
    directory_length_ = pattern_.before.size() - last_component(pattern_.before).size();
  }
  Result<std::unique_ptr<Driver>> open_member(std::size_t index, Access access) const {
    const std::string name = pattern_.name(index);
    auto member = factory_->open(std::string_view(name).substr(directory_length_), access);
    if (!member) return member.error().within(name);
    return member;
  }
  Result<void> remove_member(std::size_t index) const {
    return factory_->remove(pattern_.name(index).substr(directory_length_));
  }
  void add(std::unique_ptr<Driver> member) {
    members_.push_back(std::move(member));
    unsynced_.push_back(1);
  }
  Result<void> add_member(Access access) {
    SLAB5_TRY_ASSIGN(auto member, open_member(members_.size(), access));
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
  /// How much of a member's name the factory is not told, since it holds that directory.
  std::size_t directory_length_ = 0;
  DriverInformation layout_;
  std::vector<std::unique_ptr<Driver>> members_;
  /// The members of the old family that a staged one has not reached, from the last down. They stay locked.
  std::vector<std::unique_ptr<Driver>> spare_;
  std::vector<std::uint8_t> unsynced_;
  /// How many members end_of() has asked for their size.
  std::size_t measured_ = 0;
  Lock lock_ = Lock::none;
  bool overwrites_ = false;
};

class FamilyFactory final : public DriverFactory {
 public:
  explicit FamilyFactory(FamilyOptions options) : options_(std::move(options)) {
    if (!options_.members) options_.members = sec2();
  }

  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    SLAB5_NEEDS(file_sets);
    constexpr std::uint64_t kSmallestMember = 256;
    std::optional<FamilyPattern> pattern = FamilyPattern::parse(path);
    if (!pattern) return no_number_field();
    if (options_.member_size < kSmallestMember) {
      return fail(ErrorCode::invalid_argument,
                  {"a family's members need at least ", kSmallestMember, " bytes, not ", options_.member_size});
    }
    auto driver = std::make_unique<FamilyDriver>(*std::move(pattern), options_);
    SLAB5_TRY(driver->open(access));
    return driver;
  }
  [[nodiscard]] const Locator* locator() const override { return options_.members->locator(); }

 private:
  FamilyOptions options_;
};

}  // namespace

bool is_family_pattern(std::string_view path) { return FamilyPattern::parse(path).has_value(); }

}  // namespace internal

Result<std::string> family_member(std::string_view path, std::size_t index) {
  const auto pattern = internal::FamilyPattern::parse(path);
  if (!pattern) return internal::no_number_field();
  return pattern->name(index);
}

DriverChoice family(const FamilyOptions& options) { return std::make_shared<internal::FamilyFactory>(options); }

}  // namespace slab5
