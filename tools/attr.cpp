// slab5 attr: gets, sets and removes an attribute.
#include <array>
#include <slab5/config.hpp>

#include "commands.hpp"
#include "frame/edit.hpp"
#include "frame/file_access.hpp"
#include "frame/json.hpp"
#include "frame/names.hpp"
#include "frame/text.hpp"
#include "values/attributes.hpp"
#include "values/element_json.hpp"
#include "values/parse_value.hpp"
#include "values/reference_paths.hpp"

namespace slab5::tool {
namespace {

/// The operands after the action.
enum AttrOperand : std::uint8_t { kAttrFile = 1, kAttrPath, kAttrName, kAttrValue };

Result<std::string> json_of_attribute(const Object& object, const std::string& name, ReferencePaths& paths) {
  SLAB5_TRY_ASSIGN(const Source source, Source::of_attribute(object, name));
  return json_of(source, source.space().shape, JsonStyle::lossless, paths.namer(object));
}

Result<void> print_all_attributes(const Object& object, bool as_json, Output& out) {
  SLAB5_TRY_ASSIGN(const std::vector<std::string> names, object.attribute_names());
  ReferencePaths paths;
  JsonWriter json(out);
  if (as_json) json.begin_object();
  for (const std::string& name : names) {
    const Result<std::string> value = json_of_attribute(object, name, paths);
    if (!out.check(value)) continue;
    if (as_json) {
      json.key(name).literal(*value);
    } else {
      out << printable(name) << " = " << *value << '\n';
    }
  }
  if (as_json) json.end_object();
  return {};
}

Result<void> get_attribute(const Arguments& arguments, Output& out) {
  const std::vector<std::string>& operands = arguments.operands;
  SLAB5_TRY_ASSIGN(const File file, open_input(operands[kAttrFile], file_options(arguments)));
  SLAB5_TRY_ASSIGN(const Object object, file.object(operands[kAttrPath]));
  if (operands.size() == kAttrName) return print_all_attributes(object, arguments.has("json"), out);
  SLAB5_TRY_ASSIGN(const Source source, Source::of_attribute(object, operands[kAttrName]));
  ReferencePaths paths;
  SLAB5_TRY_ASSIGN(const std::string json, json_of_attribute(object, operands[kAttrName], paths));
  const bool is_text = source.type().type_class() == TypeClass::string && source.space().is_scalar();
  out << (is_text && !arguments.has("json") ? attribute_text(object, operands[kAttrName]) : json) << '\n';
  return {};
}

#if SLAB5_WRITE

Result<Datatype> type_to_set(const Arguments& arguments, const std::optional<Attribute>& old) {
  const GivenOption* const given = arguments.find("type");
  if (given == nullptr && old) return old->datatype();
  if (given == nullptr || given->value == "auto") return inferred_type(arguments.operands[kAttrValue]);
  if (const std::optional<Datatype> named = named_type(given->value)) return *named;
  return given->needs("string, string:LENGTH, bool, int8 to int64, uint8 to uint64, float16 to float64, or auto");
}

/// netCDF calls its text null-terminated, but leaves no room for the terminator.
Datatype with_room_as_used(const Datatype& type, std::string_view old_text) {
  if (type.is_variable_string() || old_text.size() != type.size()) return type;
  if (type.padding() != StringPadding::null_terminated) return type;
  return *Datatype::fixed_string(type.size(), StringPadding::null_padded, type.charset());
}

Result<void> set_attribute(const Object& object, const Arguments& arguments) {
  const std::string& name = arguments.operands[kAttrName];
  std::optional<Attribute> old;
  SLAB5_TRY_ASSIGN(const bool exists, object.has_attribute(name));
  if (exists) {
    SLAB5_TRY_ASSIGN(old, object.open_attribute(name));
  }
  SLAB5_TRY_ASSIGN(const Datatype type, type_to_set(arguments, old));
  const bool keeps_type = old && !arguments.has("type");
  const bool is_verbatim = keeps_type && type.type_class() == TypeClass::string && old->dataspace().is_scalar();
  const std::string& text = arguments.operands[kAttrValue];
  const Datatype parsed = is_verbatim ? with_room_as_used(type, attribute_text(object, name)) : type;
  const Result<ParsedValue> value = parse_value(text, parsed, is_verbatim, object.file());
  if (!value) {
    const std::string advice =
        keeps_type ? " (its type is " + shortened(to_string(type), 60) + "; --type changes it)" : "";
    return error_at(object,
                    value.error().code() == ErrorCode::invalid_argument ? ErrorCode::wrong_type : value.error().code(),
                    "attribute \"" + name + "\": " + std::string(value.error().message()) + advice);
  }
  const ConstElements elements{type, value->bytes};
  Dataspace space{value->shape};
  const bool is_one_string = type.type_class() == TypeClass::string && space.is_scalar();
  if (keeps_type && is_one_string && old->dataspace().element_count() > 1 && text.starts_with('[')) {
    return error_at(object, ErrorCode::wrong_type, "attribute \"" + name + "\": a list needs JSON's double quotes");
  }
  // NeXus's old writers keep single values as arrays of one.
  if (old && space.is_scalar() && old->dataspace().element_count() == 1) space.shape = old->dataspace().shape;
  if (keeps_type && !old->dataspace().is_null && space.shape == old->dataspace().shape)
    return old->write_elements(elements);
  if (!keeps_type || !old->committed_type().defined()) return object.set_attribute_elements(name, space, elements);
  SLAB5_TRY_ASSIGN(const Object holder, object.file().object_at(old->committed_type()));
  SLAB5_TRY_ASSIGN(const CommittedType committed, holder.as_committed_type());
  return object.set_attribute_elements(name, space, elements, {.committed_type = &committed});
}

Result<void> edit_attributes(const Arguments& arguments, Output& /*out*/) {
  const std::vector<std::string>& operands = arguments.operands;
  return edit_file(operands[kAttrFile], file_options(arguments), [&](const File& file) -> Result<void> {
    SLAB5_TRY(require_within(file, operands[kAttrPath]));
    SLAB5_TRY_ASSIGN(const Object object, file.object(operands[kAttrPath]));
    if (operands[0] == "set") return set_attribute(object, arguments);
    for (const std::string& name : std::span(operands).subspan(kAttrName)) SLAB5_TRY(object.remove_attribute(name));
    return {};
  });
}

#else

Result<void> edit_attributes(const Arguments& /*arguments*/, Output& /*out*/) {
  return Error(ErrorCode::unsupported, "this build cannot write");
}

#endif

struct AttrAction {
  std::string_view name;
  std::string_view operands;
  std::size_t min_operands;
  std::size_t max_operands;
  /// The one that it takes.
  std::string_view option;
  Result<void> (*run)(const Arguments&, Output&);
};

constexpr std::array kAttrActions{
    AttrAction{"get", "FILE PATH [NAME]", 2, 3, "json", get_attribute},
    AttrAction{"set", "FILE PATH NAME VALUE", 4, 4, "type", edit_attributes},
    AttrAction{"rm", "FILE PATH NAME...", 3, Command::kAnyNumber, "", edit_attributes},
};

Result<int> run_attr(const Arguments& arguments, Output& out) {
  for (const AttrAction& action : kAttrActions) {
    if (action.name != arguments.operands[0]) continue;
    const std::string command = "attr " + arguments.operands[0];
    const std::size_t count = arguments.operands.size() - 1;
    if (count < action.min_operands || count > action.max_operands) {
      return Error(ErrorCode::invalid_argument, command + " needs " + std::string(action.operands));
    }
    for (const GivenOption& given : arguments.options) {
      if (given.name == action.option || given.name == kAllowDirOption.name) continue;
      return Error(ErrorCode::invalid_argument, command + " takes no --" + std::string(given.name));
    }
    SLAB5_TRY(action.run(arguments, out));
    return 0;
  }
  return Error(ErrorCode::invalid_argument, "attr needs get, set or rm first; see 'slab5 attr --help'");
}

constexpr std::array kAttrOptions{
    Option{"json", 'j', "", "get: print JSON, also for a string or for all attributes"},
    Option{"type", 't', "TYPE", "set: string, string:LENGTH, bool, int8, uint16, float32 and so on, or auto"},
    kAllowDirOption,
};

}  // namespace

const Command kAttrCommand{
    .name = "attr",
    .summary = "get, set or remove an attribute",
    .operands = "get|set|rm FILE PATH [NAME [VALUE]]",
    .min_operands = 1,
    .options = kAttrOptions,
    .notes =
        "get prints a string as it is and other values as JSON, and without NAME all attributes.\n"
        "set takes the same. An attribute keeps its type unless --type is given, and a value that does not fit is\n"
        "an error. A new one is int64, float64, bool or a string, whichever VALUE looks like.\n",
    .examples =
        "  slab5 attr get run.h5 /entry/data/frames units\n"
        "  slab5 attr set run.h5 /entry/data axes '[\"time\", \".\", \".\"]'\n"
        "  slab5 attr set --type=float32 run.h5 /entry offset -0.5\n"
        "  slab5 attr rm run.h5 /entry draft\n",
    .run = run_attr,
};

}  // namespace slab5::tool
