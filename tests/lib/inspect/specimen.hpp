// A file for a test to damage.
#pragma once

#include <algorithm>
#include <slab5/mutate.hpp>

#include "format/base/bytes.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/read_file.hpp"
#include "tests/support/testdata.hpp"

namespace slab5::test {

/// A file in memory, by default one of testdata/structures, whose fields a test changes by their names.
class Specimen {
 public:
  explicit Specimen(const std::string& name) : Specimen(read_file(testdata("structures/" + name))) {}
  explicit Specimen(std::span<const std::byte> bytes)
      : image(bytes.begin(), bytes.end()),
        map(Inspector::open_image(image).value().map().value()),
        fields_(Inspector::open_image(image).value().fields().value()) {}

  [[nodiscard]] Address object(std::string_view path) const {
    return std::find_if(map.objects.begin(), map.objects.end(), [&](auto& each) { return each.path == path; })->address;
  }
  /// The fields of that name in the object's structures of that kind.
  [[nodiscard]] std::vector<Field> find(std::string_view path, Structure kind, std::string_view name) const {
    std::vector<Field> found;
    for (const auto& [extent, owner] : map.structures) {
      if (extent.kind != kind || owner != object(path)) continue;
      for (const Field& field : fields_) {
        if (field.name == name && field.address.value - extent.address.value < extent.size) found.push_back(field);
      }
    }
    return found;
  }
  [[nodiscard]] Extent first(Structure kind, std::string_view path) const {
    const auto matches = [&](auto& each) { return each.extent.kind == kind && each.owner == object(path); };
    return std::find_if(map.structures.begin(), map.structures.end(), matches)->extent;
  }
  std::byte* at(Address address) { return &image[map.base + address.value]; }
  std::uint64_t get(const Field& field) { return internal::load_uint(at(field.address), field.size); }
  void set(const Field& field, std::uint64_t value) {
    internal::store_uint(at(field.address), value, field.size);
    EXPECT_OK(repair_checksums(image));
  }
  [[nodiscard]] CheckReport check() const { return Inspector::open_image(image).value().check().value(); }

  std::vector<std::byte> image;
  StructureMap map;

 private:
  std::vector<Field> fields_;
};

inline testing::AssertionResult has_finding(const CheckReport& report, Severity severity, std::string_view path,
                                            std::string_view text) {
  testing::AssertionResult failure = testing::AssertionFailure();
  for (const Finding& finding : report.findings) {
    if (finding.severity == severity && finding.path == path && finding.message.find(text) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    failure << '\n' << to_string(finding.severity) << ": " << finding.path << ": " << finding.message;
  }
  return failure;
}

}  // namespace slab5::test
