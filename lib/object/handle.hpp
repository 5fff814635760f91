// What a public Object holds, and the two ways to run a call on it.
#pragma once

#include <slab5/file.hpp>
#include <string>

#include "lib/file/call.hpp"

namespace slab5::internal {

/// It does not change, so threads may share it.
struct Handle {
  Handle(std::shared_ptr<OpenFile>&& holder, std::shared_ptr<OpenObject>&& held, std::string&& name)
      : file(std::move(holder)), object(std::move(held)), path(std::move(name)) {}

  /// What a handle points to once it has been moved from: the root of a closed file.
  [[gnu::cold]] static const Handle& moved_from();

  [[nodiscard]] Address address() const { return object->address; }
  /// These two need the lock.
  Result<ObjectHeader> header() const { return file->header(address()); }
  [[nodiscard]] const StoredDataset& dataset() const { return *object->dataset; }

  /// Runs `work()`, which returns a Result, under the shared lock. An error gets the file and the path in front;
  /// `below` extends that path.
  template <class Work>
  auto read(Work&& work, std::string_view below = {}) const -> decltype(work()) {
    const FileLock lock(*file, FileLock::Kind::shared);
    if (const Result<void> usable = check(lock.status()); !usable) return locate(usable.error(), below);
    auto result = work();
    if (!result) result = locate(result.error(), below);
    return result;
  }

#if SLAB5_WRITE
  /// The same as an Edit, which is rolled back if `work()` fails.
  template <class Work>
  auto edit(Work&& work, std::string_view below = {}, Change change = Change::anything) const -> decltype(work()) {
    Edit running(*file);
    if (const Result<void> usable = check(running.begin(change)); !usable) {
      return locate(file->note_failed_edit(usable.error()), below);
    }
    auto result = work();
    if (const Result<void> ended = result ? running.finish() : result.error(); !ended)
      result = locate(file->note_failed_edit(ended.error()), below);
    return result;
  }
  /// The same for a change to a dataset's elements or shape.
  Result<void> edit_dataset(FunctionRef<Result<void>(StoredDataset&)> work) const {
    return edit([&] { return file->edit_dataset(object, path, work); }, {}, Change::elements);
  }
#endif

  /// Needs the lock. Gives the object's `list` in that order, which `make()` makes as a vector if it is not there.
  template <class Item, class Make>
  Result<SharedList<Item>> kept_list(KeptList& list, Order order, Make&& make) const {
    if (SharedList<Item> known = file->lists().find<Item>(list, order)) return known;
    SLAB5_TRY_ASSIGN(std::vector<Item> items, make());
    SharedList<Item> made = std::make_shared<const std::vector<Item>>(std::move(items));
#if SLAB5_WRITE
    // A roll-back would outdate it.
    if (file->is_in_edit()) return made;
#endif
    file->lists().keep(object, list, {made, order, true});
    return made;
  }

  /// `ready`, or else an error if the object has been deleted.
  Result<void> check(Result<void> ready) const {
    if (ready && object->deleted) return fail(ErrorCode::not_found, {"the object has been deleted"});
    return ready;
  }
  [[nodiscard, gnu::cold]] Error locate(const Error& error, std::string_view below = {}) const;

  std::shared_ptr<OpenFile> file;
  /// After the file, which must outlive it.
  std::shared_ptr<OpenObject> object;
  /// Within this file.
  std::string path;
};

/// Appends `below` to `path`, or replaces the path if `below` is absolute.
void extend_path(std::string& path, std::string_view below);

/// "run.h5: /entry: ...". An error that an inner call has located in this file already stays as it is.
[[gnu::cold]] Error locate_error(const Error& error, const OpenFile& file, std::string_view path);
/// The same, with `below` added to the path.
[[gnu::cold]] Error locate_error(const Error& error, const OpenFile& file, std::string_view path,
                                 std::string_view below);

/// Converts between the public classes and the state behind them.
struct Handles {
  static const Handle& of(const Object& object) { return *object.handle_; }
  /// In attribute.hpp.
  static const AttributeSnapshot& of(const Attribute& attribute);

  /// `Public` is Object, or the class for the object's kind.
  template <class Public = Object>
  static Public make(std::shared_ptr<OpenFile> file, std::shared_ptr<OpenObject> object, std::string path) {
    return Public(StatePointer<Handle>(std::make_shared<Handle>(std::move(file), std::move(object), std::move(path))));
  }
  template <class Public>
  static Public cast(Object object) {
    return Public(std::move(object.handle_));
  }
  /// cast(), or ErrorCode::wrong_type.
  template <class Public>
  static Result<Public> narrow(Result<Object> object, ObjectKind kind) {
    if (!object) return std::move(object).error();
    SLAB5_TRY(require_kind(of(*object), kind));
    return cast<Public>(*std::move(object));
  }
  static Result<void> require_kind(const Handle& handle, ObjectKind kind);

  static File root_of(std::shared_ptr<OpenFile> file);
  /// Takes the file's lock. Errors are located.
  static Result<Object> open(std::shared_ptr<OpenFile> file, Address address, std::string path);
  /// The same for an address from a reference or from the caller, which may be that of a deleted object.
  static Result<Object> open_at(const std::shared_ptr<OpenFile>& file, Address address);

  static Attribute make_attribute(std::shared_ptr<const AttributeSnapshot> snapshot) {
    return Attribute(StatePointer<AttributeSnapshot>(std::move(snapshot)));
  }
};

}  // namespace slab5::internal
