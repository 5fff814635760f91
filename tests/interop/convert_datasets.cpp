// usage: convert_datasets IN OUT FORMAT
//
// Each group of IN has a dataset "source" and a datatype "target". Its namesake in OUT gets the datasets "read", which
// was converted on the way from the file, "written", converted on the way to it, and "kept", not converted at all.
#include <cstdio>
#include <slab5/slab5.hpp>

namespace {

void convert(const slab5::Group& in, const slab5::Group& out) {
  const auto source = in.dataset("source").value();
  const auto target = in.committed_type("target").value().datatype().value();
  const auto shape = source.shape().value();
  const slab5::TransferOptions clip{.overflow = slab5::Overflow::clip};
  slab5::Arena arena;
  std::vector<std::byte> bytes;
  const auto read_as = [&](const slab5::Datatype& type) {
    bytes.resize(shape.element_count() * type.size());
    source.read_elements({type, bytes, &arena}, {}, clip).value();
    return slab5::ConstElements{type, bytes};
  };
  out.write_elements("read", shape, read_as(target)).value();
  const slab5::ConstElements own = read_as(source.datatype().value());
  out.write_elements("kept", shape, own).value();
  out.create_dataset("written", target, {.shape = shape}).value().write_elements(own, {}, clip).value();
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 4) return 2;
  const auto in = slab5::File::open(arguments[1]).value();
  const auto out =
      slab5::File::create(arguments[2], {.format = static_cast<slab5::Format>(std::stoi(arguments[3]))}).value();
  for (const slab5::Link& link : in.links().value()) {
    convert(in.group(link.name).value(), out.create_group(link.name).value());
  }
  out.close().value();
} catch (const slab5::Exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
