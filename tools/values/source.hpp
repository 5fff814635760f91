// The elements of a dataset or of an attribute, behind one interface.
#pragma once

#include <optional>
#include <slab5/file.hpp>
#include <string>
#include <string_view>

namespace slab5::tool {

class Source {
 public:
  using Receiver = FunctionRef<Result<void>(const Elements&)>;

  static Result<Source> of_dataset(const Object& dataset);
  static Result<Source> of_attribute(const Object& owner, std::string_view name);

  /// The dataset, or the object that has the attribute.
  [[nodiscard]] const Object& object() const { return object_; }
  [[nodiscard]] bool is_attribute() const { return attribute_.has_value(); }
  [[nodiscard]] std::string attribute_name() const { return attribute_ ? attribute_->name() : ""; }
  [[nodiscard]] const Datatype& type() const { return type_; }
  [[nodiscard]] const Dataspace& space() const { return space_; }
  /// The address of its datatype, if that is a committed one.
  [[nodiscard]] Address committed_type() const { return committed_type_; }
  [[nodiscard]] bool is_same_as(const Source& other) const;

  /// Streams the elements as `type`, in order. A number that it cannot hold is an error. Only datasets take a
  /// selection.
  Result<void> read(const Datatype& type, Receiver receive, const Selection& selection = {}) const;
  /// The same in one piece. `target` has room for exactly the selected elements.
  Result<void> read_into(const Elements& target, const Selection& selection = {}) const;

 private:
  explicit Source(Object object) : object_(std::move(object)) {}

  Object object_;
  std::optional<Attribute> attribute_;
  Datatype type_;
  Dataspace space_;
  Address committed_type_;
};

}  // namespace slab5::tool
