// What a datatype id stands for.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "capi/base/ids.hpp"
#include "capi/base/threads.hpp"
#include "capi/datatype/type.hpp"

namespace slab5::capi {

enum class TypeState : std::uint8_t {
  transient,
  read_only,  ///< As H5Dget_type() and H5Aget_type() give it, or committed.
  locked,     ///< H5Tclose() refuses it too.
};

class TypeHandle final : public IdObject {
 public:
  static constexpr H5I_type_t kIdType = H5I_DATATYPE;

  explicit TypeHandle(TypePtr type, TypeState state = TypeState::transient) : type_(std::move(type)), state_(state) {}

  /// The type as it is now; later calls on the id do not change it.
  [[nodiscard]] TypePtr type() const;
  [[nodiscard]] TypeState state() const;
  /// Rejects a type that is not transient. `change` must not fail once it has changed something.
  void edit(FunctionRef<void(Type&)> change);
  void lock();

  /// The object in a file that a committed type is, or null. It is closed with the id.
  [[nodiscard]] std::shared_ptr<IdObject> committed() const;
  /// Makes the type read-only as well.
  void set_committed(std::shared_ptr<IdObject> object);
  void close() override;

 private:
  mutable BriefMutex mutex_;
  TypePtr type_;
  TypeState state_;
  std::shared_ptr<IdObject> committed_;
};

/// What a dataset's id stands for is one of these, so that H5Tcopy() can take it.
class TypedObject {
 public:
  virtual ~TypedObject() = default;
  [[nodiscard]] virtual TypePtr type() const = 0;
};

/// A new id.
inline hid_t add_type(TypePtr type, TypeState state = TypeState::transient) {
  return add(std::make_shared<TypeHandle>(std::move(type), state));
}
inline hid_t add_type(Type type) { return add_type(std::make_shared<Type>(std::move(type))); }
/// The same while the library is opened, before any other type has an id.
hid_t add_predefined_type(TypePtr type);
/// These reject a wrong id.
TypePtr get_type(hid_t id);
inline Datatype get_datatype(hid_t id) { return to_datatype(*get_type(id)); }

/// An id that a callback of the program's may use while this lives.
class TemporaryTypeId {
 public:
  explicit TemporaryTypeId(TypePtr type) : id_(add_type(std::move(type), TypeState::read_only)) {}
  TemporaryTypeId(const TemporaryTypeId&) = delete;
  TemporaryTypeId& operator=(const TemporaryTypeId&) = delete;
  ~TemporaryTypeId() { remove_id(id_); }

  [[nodiscard]] hid_t get() const { return id_; }

 private:
  hid_t id_;
};

}  // namespace slab5::capi
