#include "values/attributes.hpp"

#include "frame/names.hpp"
#include "values/element_format.hpp"
#include "values/load.hpp"

namespace slab5::tool {

std::vector<std::string> texts_of(const Source& source) {
  constexpr std::uint64_t kMostTexts = 1000;
  const auto by_address = [](const Reference& reference, ReferenceFormat) { return address_name(reference.address); };
  Result<ElementFormat> format = ElementFormat::make(source.type(), ElementStyle::for_people(), by_address);
  if (!format || source.space().element_count() > kMostTexts) return {};
  std::vector<std::string> texts;
  const Result<void> status = source.read(format->memory_type(), [&](const Elements& batch) {
    for (std::size_t at = 0; at < batch.bytes.size(); at += batch.type.size()) {
      if (batch.type.type_class() == TypeClass::string) {
        texts.emplace_back(without_padding(load_string(batch.type, &batch.bytes[at]), batch.type));
      } else {
        format->append(&batch.bytes[at], 0, texts.emplace_back());
      }
    }
    return Result<void>();
  });
  return status ? texts : std::vector<std::string>();
}

std::vector<std::string> attribute_texts(const Object& object, std::string_view name) {
  const Result<Source> source = Source::of_attribute(object, name);
  return source ? texts_of(*source) : std::vector<std::string>();
}

std::string attribute_text(const Object& object, std::string_view name) {
  const std::vector<std::string> texts = attribute_texts(object, name);
  return texts.empty() ? "" : texts[0];
}

}  // namespace slab5::tool
