// Times one task on a remote file, and prints "MS CPU_MS ANSWER".
//
//   remote_reader URL list           opens every object and reads every attribute; answers "OBJECTS/ATTRIBUTES"
//   remote_reader URL read PART...   a part is DATASET or DATASET@START:COUNT, such as T2M@0,200,300:144,1,1;
//                                    answers the CRC-32 of all the elements' bytes, with a newline after each string
#include <zlib.h>

#include <chrono>
#include <cstdio>
#include <ctime>
#include <slab5/prefetch.hpp>
#include <slab5/remote.hpp>
#include <sstream>

namespace {

using namespace slab5;

/// Elements of any type, as they were read.
struct Values {
  Values(Datatype element_type, std::uint64_t count)
      : type(std::move(element_type)),
        size(static_cast<std::size_t>(count) * type.size()),
        bytes(std::make_unique_for_overwrite<std::byte[]>(size)) {  // NOLINT(modernize-avoid-c-arrays)
    // As Dataset::read() does for a vector, and NumPy for an array.
    detail::expect_filling(bytes.get(), size);
  }

  Elements elements() { return {type, {bytes.get(), size}, &arena}; }

  Datatype type;
  std::size_t size;
  std::unique_ptr<std::byte[]> bytes;  // NOLINT(modernize-avoid-c-arrays)
  Arena arena;
};

Shape parse_shape(const std::string& text) {
  Shape shape;
  std::istringstream in(text);
  for (std::string number; std::getline(in, number, ',');) shape.push_back(std::stoull(number));
  return shape;
}

DatasetPart parse_part(const std::string& text) {
  const std::size_t at = text.find('@');
  if (at == std::string::npos) return {text};
  const std::size_t colon = text.find(':', at);
  return {text.substr(0, at),
          Hyperslab{parse_shape(text.substr(at + 1, colon - at - 1)), parse_shape(text.substr(colon + 1))}};
}

std::string list(const File& file) {
  std::size_t objects = 0;
  std::size_t attributes = 0;
  const auto read_attributes = [&](std::string_view /*path*/, const Object& object) {
    ++objects;
    for (const std::string& name : object.attribute_names().value()) {
      const Attribute attribute = object.open_attribute(name).value();
      attribute.read_elements(Values(attribute.datatype(), attribute.dataspace().element_count()).elements()).value();
      ++attributes;
    }
  };
  file.visit(read_attributes).value();
  read_attributes("", file);
  return std::to_string(objects) + "/" + std::to_string(attributes);
}

std::vector<Values> read_parts(const File& file, const std::vector<DatasetPart>& parts) {
  if (parts.size() > 1) prefetch(file, parts).value();
  std::vector<Values> all;
  for (const DatasetPart& part : parts) {
    const Dataset dataset = file.dataset(part.path).value();
    all.emplace_back(dataset.datatype().value(), part.selection.element_count(dataset.dataspace().value()).value());
    dataset.read_elements(all.back().elements(), part.selection).value();
  }
  return all;
}

std::string checksum_of(const std::vector<Values>& all) {
  uLong sum = 0;
  const auto add = [&](const void* bytes, std::size_t size) {
    if (size > 0) sum = crc32_z(sum, static_cast<const Bytef*>(bytes), size);
  };
  for (const Values& values : all) {
    if (!values.type.is_variable_string()) {
      add(values.bytes.get(), values.size);
      continue;
    }
    const auto* const strings = reinterpret_cast<const VariableValue*>(values.bytes.get());
    for (const VariableValue& text : std::span(strings, values.size / sizeof(VariableValue))) {
      add(text.data, text.size);
      add("\n", 1);
    }
  }
  return std::to_string(sum);
}

}  // namespace

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words + 1, words + count);
  std::vector<DatasetPart> parts;
  for (std::size_t at = 2; at < arguments.size(); ++at) parts.push_back(parse_part(arguments[at]));
  const bool lists = arguments.at(1) == "list";

  const auto began = std::chrono::steady_clock::now();
  const std::clock_t worked = std::clock();
  const File file = File::open(arguments[0], {.driver = remote()}).value();
  const std::string counts = lists ? list(file) : "";
  const std::vector<Values> values = read_parts(file, parts);
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - began;
  const double cpu = static_cast<double>(std::clock() - worked) * 1000 / CLOCKS_PER_SEC;
  std::printf("%.1f %.1f %s\n", elapsed.count(), cpu, (lists ? counts : checksum_of(values)).c_str());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
