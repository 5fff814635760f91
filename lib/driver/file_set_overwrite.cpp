#include "lib/driver/file_set_overwrite.hpp"

#include "lib/driver/path.hpp"

namespace slab5::internal {
namespace {

class PrefersStaged final : public DriverFactory {
 public:
  explicit PrefersStaged(DriverChoice factory) : factory_(std::move(factory)) {}

  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    const std::string staged = staged_path(path);
    return factory_->open(name_exists(staged) ? staged : path, access);
  }

 private:
  DriverChoice factory_;
};

#if SLAB5_WRITE
Result<void> finish_overwrite(const std::string& first, MemberPaths paths) {
  // A writer that is still at work holds this lock.
  SLAB5_TRY_ASSIGN(const auto staged_first, open_native_file({staged_path(first)}, Access::read_write));
  const Result<void> locked = staged_first->lock(Lock::exclusive);
  if (!locked && locked.error().code() != ErrorCode::unsupported) return locked;
  for (std::size_t index = 1; const std::optional<std::string> path = paths(index); ++index) {
    if (name_exists(staged_path(*path))) SLAB5_TRY(rename_durably(staged_path(*path), *path));
    if (!name_exists(*path)) break;
  }
  return rename_durably(staged_path(first), first);
}
#endif

}  // namespace

Result<DriverChoice> after_interrupted_overwrite(const DriverChoice& factory, MemberPaths paths, Access access) {
  if (!kHasFileSystem || access == Access::create_new) return factory;
  const std::optional<std::string> first = paths(0);
  if (!first || name_exists(*first) || !name_exists(staged_path(*first))) return factory;
  if (access == Access::read) return DriverChoice(std::make_shared<PrefersStaged>(factory));
#if SLAB5_WRITE
  SLAB5_TRY(finish_overwrite(*first, paths));
#endif
  return factory;
}

#if SLAB5_WRITE
Result<void> publish_together(std::span<Driver* const> members, FunctionRef<Result<void>()> remove_spare) {
  Driver& first = *members.front();
  for (Driver* const member : members.subspan(1)) SLAB5_TRY(member->prepare_to_publish(Driver::OldContent::stays));
  SLAB5_TRY(first.prepare_to_publish(Driver::OldContent::goes));
  SLAB5_TRY(remove_spare());
  for (Driver* const member : members.subspan(1)) SLAB5_TRY(member->publish());
  return first.publish();
}
#endif

}  // namespace slab5::internal
