// The multi driver, with a file for each kind of structure, and the split driver, which is a multi of two.
#include <slab5/drivers.hpp>
#include <vector>

#include "lib/driver/file_set.hpp"
#include "lib/driver/file_set_overwrite.hpp"
#include "lib/driver/path.hpp"
#include "lib/driver/system.hpp"

namespace slab5 {
namespace internal {
namespace {

constexpr std::string_view kPathField = "%s";

/// A superblock may only name files that extend the caller's own name, in the same directory.
Result<std::string> multi_member_name(std::string_view path, std::string_view pattern) {
  std::string_view suffix = pattern;
  suffix.remove_prefix(std::min(kPathField.size(), suffix.size()));
  if (pattern.starts_with(kPathField) && last_component(suffix) == suffix &&
      suffix.find_first_of("%\\") == std::string_view::npos) {
    return join({path, suffix});
  }
  return fail(ErrorCode::denied, {"the member name \"", pattern, "\" is not the file's own name with a suffix"});
}

class MultiDriver final : public FileSet {
 public:
  MultiDriver(std::string_view path, DriverChoice factory, Access access)
      : path_(path), factory_(std::move(factory)), access_(access) {}

  [[nodiscard]] const DriverInformation& layout() const override { return layout_; }

  /// Members that are open stay so, whatever the layout calls them: the set may have been renamed.
  Result<void> adopt(const DriverInformation& layout) override {
    if (layout.members.empty()) return fail(ErrorCode::invalid_argument, {"it is a family, not a split or multi file"});
    for (const MultiMember& member : layout.members) {
      if (file_of(member) == nullptr) SLAB5_TRY(open_member(member));
    }
    layout_ = layout;
    return {};
  }

  /// Removes the members that adopt() has made.
  void abandon(const DriverInformation& layout) {
    for (const MultiMember& member : layout.members) {
      if (std::exchange(file_of(member), nullptr) == nullptr) continue;
      static_cast<void>(factory_->remove(*multi_member_name(path_, member.name_pattern)));
    }
  }

  Result<std::uint64_t> end_of(std::uint64_t start) override {
    const MultiMember& member = member_at(start);
    if (file_of(member) == nullptr) return member.start;
    SLAB5_TRY_ASSIGN(const std::uint64_t size, file_of(member)->size());
    return checked_add(member.start, size);
  }
  Result<std::uint64_t> size() override { return end_of(0); }

  Result<void> read(std::uint64_t offset, MutableBytes target) override {
    SLAB5_TRY_ASSIGN(Driver* const file, locate(offset));
    return file->read(offset, target);
  }
  Result<void> write(std::uint64_t offset, Bytes bytes) override {
    SLAB5_TRY_ASSIGN(Driver* const file, locate(offset));
    return file->write(offset, bytes);
  }
  Result<void> truncate(std::uint64_t size) override {
    SLAB5_TRY_ASSIGN(Driver* const file, locate(size));
    return file->truncate(size);
  }
  Result<void> sync() override {
    for (const auto& file : files_) {
      if (file) SLAB5_TRY(file->sync());
    }
    return {};
  }
  Result<bool> stage() override {
    bool is_staged = false;
    for (const auto& file : files_) {
      if (!file) continue;
      SLAB5_TRY_ASSIGN(const bool keeps_old, stage_or_empty(*file));
      is_staged = is_staged || keeps_old;
    }
    return is_staged;
  }
#if SLAB5_WRITE
  Result<void> publish() override {
    std::array<Driver*, kSpaceTypes> members{};
    std::size_t count = 0;
    for (const auto& file : files_) {
      if (file) members[count++] = file.get();
    }
    return publish_together(std::span(members).first(count), [] { return Result<void>(); });
  }
#endif
  Result<void> lock(Lock kind) override {
    for (const auto& file : files_) {
      if (file) SLAB5_TRY(file->lock(kind));
    }
    return {};
  }
  [[nodiscard]] std::string identity() const override {
    const std::unique_ptr<Driver>& first = files_[index_of(member_at(0).type)];
    return first != nullptr ? first->identity() : std::string();
  }
  [[nodiscard]] bool reads_concurrently() const override {
    return std::all_of(files_.begin(), files_.end(),
                       [](const auto& file) { return !file || file->reads_concurrently(); });
  }

 private:
  std::unique_ptr<Driver>& file_of(const MultiMember& member) { return files_[index_of(member.type)]; }

  /// As in libhdf5, a member other than the superblock's may be missing until it is needed.
  Result<void> open_member(const MultiMember& member) {
    SLAB5_TRY_BIND(const std::string& name, multi_member_name(path_, member.name_pattern));
    auto file = factory_->open(name, access_);
    if (file) {
      file_of(member) = *std::move(file);
      return {};
    }
    if (!creates(access_) && member.start > 0 && file.error().code() == ErrorCode::not_found) return {};
    return file.error().within(name);
  }

  [[nodiscard]] const MultiMember& member_at(std::uint64_t offset) const {
    return layout_.members[find_member(layout_.members, offset)];
  }

  /// Makes the offset one within the member.
  Result<Driver*> locate(std::uint64_t& offset) {
    const MultiMember& member = member_at(offset);
    offset -= member.start;
    if (file_of(member) != nullptr) return file_of(member).get();
    return fail(ErrorCode::not_found, {"its member \"", member.name_pattern, "\" is missing"});
  }

  std::string path_;
  DriverChoice factory_;
  Access access_;
  DriverInformation layout_;
  std::array<std::unique_ptr<Driver>, kSpaceTypes> files_;
};

class MultiFactory final : public DriverFactory {
 public:
  MultiFactory(DriverInformation layout, const DriverChoice& members)
      : layout_(std::move(layout)), members_(members ? members : sec2()) {}

  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    SLAB5_NEEDS(file_sets);
    const auto paths = [&](std::size_t index) -> std::optional<std::string> {
      if (index >= layout_.members.size()) return std::nullopt;
      Result<std::string> name = multi_member_name(path, layout_.members[index].name_pattern);
      return name ? std::optional(*std::move(name)) : std::nullopt;
    };
    SLAB5_TRY_ASSIGN(DriverChoice members, after_interrupted_overwrite(members_, paths, access));
    auto driver = std::make_unique<MultiDriver>(path, std::move(members), access);
    const Result<void> adopted = driver->adopt(layout_);
    if (adopted) return driver;
    if (access == Access::create_new) driver->abandon(layout_);
    return adopted.error();
  }
  [[nodiscard]] const Locator* locator() const override { return members_->locator(); }

 private:
  DriverInformation layout_;
  DriverChoice members_;
};

}  // namespace
}  // namespace internal

DriverChoice split(const SplitOptions& options) {
  using enum internal::SpaceType;
  internal::DriverInformation layout;
  layout.map = {superblock, superblock, raw_data, raw_data, superblock, superblock};
  layout.members = {{superblock, 0, 0, internal::join({internal::kPathField, options.metadata_suffix})},
                    {raw_data, Address::undefined / 2, 0, internal::join({internal::kPathField, options.raw_suffix})}};
  return std::make_shared<internal::MultiFactory>(std::move(layout), options.members);
}

DriverChoice multi(const MultiOptions& options) {
  constexpr std::string_view kLetters = "sbrglo";
  internal::DriverInformation layout;
  for (std::size_t index = 0; index < internal::kSpaceTypes; ++index) {
    layout.map[index] = static_cast<internal::SpaceType>(index + 1);
    layout.members.push_back(
        {layout.map[index], index * ((Address::undefined - 1) / internal::kSpaceTypes), 0,
         internal::join({internal::kPathField, "-", std::string_view(&kLetters[index], 1), ".h5"})});
  }
  return std::make_shared<internal::MultiFactory>(std::move(layout), options.members);
}

}  // namespace slab5
