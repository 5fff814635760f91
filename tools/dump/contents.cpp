#include "dump/contents.hpp"

#include "frame/names.hpp"

namespace slab5::tool {
namespace {

template <class... Parts>
void print_content_line(DumpSession& session, std::string_view kind, const Parts&... parts) {
  constexpr std::size_t kKindWidth = 11;
  session.line(' ', kind, Spaces{kKindWidth - kind.size()}, parts...);
}

void print_content_object(DumpSession& session, const std::string& path, const Object& object) {
  print_content_line(session, kind_name(object.kind()), path);
  if (!session.settings.contents_attributes) return;
  const Result<std::vector<std::string>> names = sorted_attributes(object, session.settings.sorting);
  if (!session.check(names)) return;
  for (const std::string& name : *names) print_content_line(session, "attribute", join_path(path, name));
}

void print_content_entry(DumpSession& session, const Walk& walk, const WalkEntry& entry) {
  const Link& link = entry.link;
  if (link.kind == LinkKind::soft) {
    print_content_line(session, "link", entry.path, " -> ", link.target);
  } else if (link.kind == LinkKind::external) {
    print_content_line(session, "ext link", entry.path, " -> ", link.file, ' ', link.target);
  } else if (link.kind != LinkKind::hard) {
    session.line(" unknown type of UD link ", entry.path, " -> ???");
  } else if (entry.is_repeat) {
    print_content_line(session, kind_name(entry.object->kind()), entry.path, " -> ",
                       walk.path_of(link.address).value_or(""));
  } else if (entry.object != nullptr) {
    print_content_object(session, entry.path, *entry.object);
  }
}

}  // namespace

void print_contents(DumpSession& session) {
  const File& file = session.file;
  session.line("FILE_CONTENTS {");
  for (const Address type : session.catalog(file).unnamed_types(file)) {
    print_content_line(session, "datatype", '/', address_name(type));
  }
  print_content_object(session, "/", file);
  Walk walk(session.settings.sorting);
  walk.run(
      file, "/", [&](const WalkEntry& entry) { print_content_entry(session, walk, entry); },
      [&](const Error& error) { session.out.report(error); });
  session.line(" }");
}

}  // namespace slab5::tool
