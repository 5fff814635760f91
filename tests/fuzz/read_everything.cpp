// Reads a file through the public API, as far as a fixed amount of work goes.
#include <slab5/dimension_scales.hpp>

#include "tests/fuzz/targets.hpp"

namespace slab5::fuzz {
namespace {

class EverythingReader {
 public:
  explicit EverythingReader(const File& file) : file_(file) {}

  Result<void> run() {
    note(file_.file_info());
    note(file_.user_block());
    read_object(file_);
    note(file_.visit([&](std::string_view /*path*/, const Object& object) {
      read_object(object);
      return steps_left_ > 0 ? Step::proceed : Step::stop;
    }));
    return first_error_;
  }

 private:
  static constexpr std::uint64_t kMostBytes = 16384;
  static constexpr std::uint64_t kMostElements = 128;

  template <class T>
  bool note(const Result<T>& result) {
    if (!result && first_error_) first_error_ = result.error();
    return result.has_value();
  }
  bool step() { return steps_left_ > 0 && --steps_left_ > 0; }

  void read_object(const Object& object) {
    if (!step()) return;
    const Result<ObjectInfo> info = object.info();
    note(object.comment());
    if (note(info) && info->tracks_attribute_order) note(object.attribute_names(Order::creation));
    if (const auto names = object.attribute_names(); note(names)) {
      for (const std::string& name : *names) {
        if (step()) note(read_attribute(object, name));
      }
    }
    if (object.kind() == ObjectKind::group) note(read_group(*object.as_group(), info && info->tracks_link_order));
    if (object.kind() == ObjectKind::dataset) note(read_dataset(*object.as_dataset()));
    if (object.kind() == ObjectKind::datatype) note(object.as_committed_type()->datatype());
  }

  Result<void> read_attribute(const Object& object, const std::string& name) {
    SLAB5_TRY_ASSIGN(const Attribute attribute, object.open_attribute(name));
    const Datatype& type = attribute.datatype();
    expect(!type.ddl().empty(), "every datatype has a description");
    const std::uint64_t count = attribute.dataspace().element_count();
    if (count > kMostBytes / type.size()) return {};
    std::vector<std::byte> bytes(static_cast<std::size_t>(count) * type.size());
    Arena arena;
    SLAB5_TRY(attribute.read_elements({type, bytes, &arena}));
    follow_references(arena);
    if (type.type_class() == TypeClass::string) {
      attempt(attribute.read<std::vector<std::string>>());
    } else {
      attempt(attribute.read<std::vector<double>>(Overflow::clip));
    }
    return {};
  }

  Result<void> read_group(const Group& group, bool tracks_order) {
    if (tracks_order) SLAB5_TRY(group.links(Order::creation));
    SLAB5_TRY(group.for_each_link([](const Link& /*link*/) {}));
    SLAB5_TRY(group.link_count());
    SLAB5_TRY_ASSIGN(const std::vector<Link> links, group.links());
    for (const Link& link : links) {
      if (!step()) break;
      if (link.kind == LinkKind::hard) SLAB5_TRY(group.object(link.name));
      if (link.kind != LinkKind::hard) attempt(group.object(link));
    }
    return {};
  }

  Result<void> read_dataset(const Dataset& dataset) {
    SLAB5_TRY_ASSIGN(const DatasetOptions options, dataset.options());
    SLAB5_TRY_ASSIGN(const Datatype type, dataset.datatype());
    SLAB5_TRY(dataset.stored_size());
    if (options.layout == Layout::chunked) {
      SLAB5_TRY_ASSIGN(const std::vector<ChunkInfo> chunks, dataset.chunks());
      if (!chunks.empty()) attempt(dataset.read_chunk(chunks.back().offset));
    }
    if (options.layout == Layout::virtual_dataset) attempt(dataset.missing_sources());
    if (dataset.has_attribute("DIMENSION_LIST").value_or(false)) {
      attempt(attached_scales(dataset, 0));
      attempt(axis_label(dataset, 0));
    }
    if (type.size() > kMostBytes) return {};
    const Shape& shape = options.shape;
    Hyperslab first{Shape::filled(shape.rank(), 0), shape};
    Hyperslab last = first;
    std::uint64_t room = std::min(kMostElements, kMostBytes / type.size());
    for (std::size_t axis = shape.rank(); axis-- > 0;) {
      last.count[axis] = first.count[axis] = std::min(shape[axis], room);
      last.start[axis] = shape[axis] - last.count[axis];
      room /= std::max<std::uint64_t>(first.count[axis], 1);
    }
    SLAB5_TRY(read_part(dataset, type, first));
    if (last != first) SLAB5_TRY(read_part(dataset, type, last));
    read_converted(dataset, type, first, last);
    return {};
  }

  static void read_converted(const Dataset& dataset, const Datatype& type, Hyperslab first, const Hyperslab& last) {
    const Selection corners = Selection::points({last.start, first.start});
    first.stride = Shape::filled(first.count.rank(), 2);
    for (std::uint64_t& count : first.count) count -= count / 2;
    switch (type.type_class()) {
      case TypeClass::string: return attempt(dataset.read<std::vector<std::string>>(first));
      case TypeClass::sequence: return attempt(dataset.read<std::vector<Sequence<double>>>(first));
      case TypeClass::reference: return attempt(dataset.read<std::vector<Reference>>(corners));
      case TypeClass::compound:
        return attempt(dataset.read_column<std::vector<float>>(type.members().back().name, first));
      default:
        attempt(dataset.read<std::vector<double>>(first, {.overflow = Overflow::clip}));
        attempt(dataset.read<std::vector<std::int16_t>>(corners));
    }
  }

  Result<void> read_part(const Dataset& dataset, const Datatype& type, const Selection& selection) {
    const auto receive = [&](const Elements& batch) {
      if (batch.arena != nullptr) follow_references(*batch.arena);
      return Result<void>();
    };
    return dataset.read_batches(type, receive, selection);
  }

  void follow_references(const Arena& arena) {
    for (const Reference* const reference : arena.references()) {
      if (!step()) return;
      const auto dataset = file_.follow(*reference).and_then([](const Object& found) { return found.as_dataset(); });
      if (!dataset || reference->kind != Reference::Kind::region) continue;
      const Result<Shape> shape =
          dataset->dataspace().and_then([&](const Dataspace& space) { return reference->selection.shape(space); });
      if (shape && shape->element_count() <= kMostElements) {
        attempt(dataset->read<std::vector<double>>(reference->selection));
      }
    }
  }

  const File& file_;
  unsigned steps_left_ = 300;
  Result<void> first_error_;
};

}  // namespace

Result<void> read_everything(const File& file) { return EverythingReader(file).run(); }

}  // namespace slab5::fuzz
