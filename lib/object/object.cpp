// The calls of Object that are not about attributes, and those of CommittedType.
#include "format/base/memory.hpp"
#include "format/header/message/comment.hpp"
#include "format/header/message/datatype.hpp"
#include "format/header/message/modification_time.hpp"
#include "format/index/group_links.hpp"
#include "format/index/object_attributes.hpp"
#include "format/value/type_form.hpp"
#include "lib/object/handle.hpp"
#include "lib/object/other_file.hpp"

namespace slab5 {

using namespace internal;

ObjectKind Object::kind() const noexcept { return handle_->object->kind; }
std::string Object::path() const { return handle_->path; }
Address Object::address() const noexcept { return handle_->address(); }
File Object::file() const { return Handles::root_of(handle_->file); }
bool Object::shares_file_with(const Object& other) const noexcept { return handle_->file == other.handle_->file; }
bool Object::operator==(const Object& other) const noexcept { return handle_->object == other.handle_->object; }

Result<Group> Object::as_group() const { return Handles::narrow<Group>(*this, ObjectKind::group); }
Result<Dataset> Object::as_dataset() const { return Handles::narrow<Dataset>(*this, ObjectKind::dataset); }
Result<CommittedType> Object::as_committed_type() const {
  return Handles::narrow<CommittedType>(*this, ObjectKind::datatype);
}

Result<ObjectInfo> Object::info() const {
  return handle_->read([&]() -> Result<ObjectInfo> {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, handle_->header());
    ObjectInfo info{
        .kind = kind(), .address = address(), .tracks_attribute_order = header.attribute_policy().track_order};
    SLAB5_TRY_ASSIGN(info.link_count, header.link_count());
    if (handle_->object->is_unnamed && info.link_count > 0) --info.link_count;
    info.attribute_storage = header.attribute_policy();
    SLAB5_TRY_ASSIGN(info.attribute_count, count_attributes(header));
    SLAB5_TRY_ASSIGN(const HeaderTimes times, read_times(header));
    info.times = {times.access, times.modification, times.change, times.birth};
    if (kind() == ObjectKind::group) {
      SLAB5_TRY_ASSIGN(info.link_storage, link_policy(header));
      info.tracks_link_order = info.link_storage.track_order;
    }
    return info;
  });
}

Result<std::string> Object::comment() const {
  return handle_->read([&]() -> Result<std::string> {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, handle_->header());
    const std::optional<Message> message = header.find(MessageType::comment);
    if (!message) return std::string();
    Cursor in = header.cursor(*message);
    SLAB5_TRY(Memory::require(in.remaining()));
    return std::string(decode_comment(in));
  });
}

Result<void> Object::refresh() const {
  const FileLock lock(*handle_->file, FileLock::Kind::exclusive);
  if (const Result<void> locked = lock.status(); !locked) return handle_->locate(locked.error());
  return handle_->read([&]() -> Result<void> {
    if (handle_->file->storage().mode() == Mode::swmr_read) SLAB5_TRY(handle_->file->storage().refresh());
    handle_->object->links = handle_->object->attributes = {};
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, handle_->header());
    return kind() == ObjectKind::dataset ? handle_->object->dataset->refresh(header) : Result<void>();
  });
}

Reference Object::reference() const {
#if SLAB5_WRITE
  if (handle_->file->options().mode == Mode::read_write) handle_->file->census().note_reference(address());
#endif
  return {.kind = Reference::Kind::object, .address = address(), .origin = handle_->file->origin()};
}

Result<Object> Object::follow(const Reference& reference) const {
  SLAB5_NEEDS(references);
  SLAB5_TRY_ASSIGN(auto file, handle_->read([&]() -> Result<std::shared_ptr<OpenFile>> {
    if (reference.is_null()) return fail(ErrorCode::not_found, {"the reference is null"});
    std::shared_ptr<OpenFile> holder = OpenFile::origin_of(reference);
    if (holder == nullptr && reference.file.empty() && !handle_->file->origin()->accepts(reference)) {
      return fail(ErrorCode::invalid_argument,
                  {"the reference is to an object of another file, which has been closed"});
    }
    if (holder == nullptr) holder = handle_->file;
    if (reference.file.empty()) return holder;
    return open_other_file(*holder, {ExternalUse::link, reference.file});
  }));
  Result<Object> target = Handles::open_at(file, reference.address);
  if (target || target.error().code() != ErrorCode::damaged) return target;
  return handle_->locate(fail(ErrorCode::not_found, {"the reference to address ", reference.address, " dangles (",
                                                     target.error().message(), ")"}));
}

Result<Datatype> CommittedType::datatype() const {
  const Handle& handle = Handles::of(*this);
  return handle.read([&]() -> Result<Datatype> {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, handle.header());
    return read_datatype(header).and_then(memory_form);
  });
}

#if SLAB5_WRITE

Result<void> Object::set_comment(std::string_view comment) const {
  return handle_->edit([&]() -> Result<void> {
    if (comment.find('\0') != std::string_view::npos)
      return fail(ErrorCode::invalid_argument, {"a comment cannot hold a NUL"});
    SLAB5_TRY_ASSIGN(ObjectHeader header, handle_->header());
    if (const std::optional<Message> old = header.find(MessageType::comment)) SLAB5_TRY(header.remove(*old));
    if (!comment.empty()) {
      GrowingEncoder out(header.space().budget(), header.space().sizes());
      encode_comment(out, comment);
      SLAB5_TRY_ASSIGN(const Bytes body, out.finish());
      SLAB5_TRY(header.add({MessageType::comment, body}));
    }
    return header.condense();
  });
}

#endif

}  // namespace slab5
