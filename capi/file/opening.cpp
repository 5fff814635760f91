#include "capi/file/opening.hpp"

#include "capi/file/location.hpp"

namespace slab5::capi {

hid_t Opening::first_id() {
  commits_with_id_ = true;
  return take_id();
}

hid_t Opening::take_id() {
  const std::lock_guard lock(mutex_);
  if (!retain_if_open(id_)) id_ = add(std::make_shared<FileHandle>(Location{shared_from_this(), file()}));
  return id_;
}

std::shared_ptr<Opening> Opening::reopen() const {
  auto opening = std::make_shared<Opening>(shared_, name_);
  shared_->add_user();
  return opening;
}

std::shared_ptr<Opening> Opening::of_other_file(const Object& other) {
  auto opening = std::make_shared<Opening>(SharedFile::use(other.file()), other.file().name());
  opening->join_mounts();
  return opening;
}

void Opening::remove_user() {
  if (--users_ == 0 && !is_closed_.exchange(true)) shared_->remove_user();
}

}  // namespace slab5::capi
