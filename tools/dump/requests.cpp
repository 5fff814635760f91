#include "dump/requests.hpp"

#include "dump/objects.hpp"
#include "frame/names.hpp"

namespace slab5::tool {
namespace {

/// `path` is the object's path, a slash and the attribute's name, in which "\/" stands for a slash.
Result<void> print_attribute_at(DumpSession& session, std::string_view path) {
  std::size_t start = path.size();
  while (start > 0 && (path[start - 1] != '/' || path.substr(0, start).ends_with("\\/"))) --start;
  std::string name(path.substr(start));
  for (std::size_t at = name.find("\\/"); at != std::string::npos; at = name.find("\\/", at)) name.erase(at, 1);
  SLAB5_TRY_ASSIGN(const Object owner, session.file.object(start == 0 ? "/" : path.substr(0, start)));
  print_attribute(session, owner, name);
  return {};
}

Result<void> print_link_at(DumpSession& session, const std::string& path) {
  SLAB5_TRY_ASSIGN(const Link link, session.file.link(path));
  if (link.kind == LinkKind::hard) {
    return Error(ErrorCode::wrong_type, "it is a hard link").within(path).within(session.file.name());
  }
  print_link(session, path, link, nullptr);
  return {};
}

/// Also takes the "/#ADDRESS" of a type without a name.
Result<CommittedType> find_committed_type(DumpSession& session, const std::string& path) {
  const File& file = session.file;
  Result<CommittedType> named = file.committed_type(path);
  if (named) return named;
  for (const Address address : session.catalog(file).unnamed_types(file)) {
    const std::string name = address_name(address);
    if (path != name && path != '/' + name) continue;
    return file.object_at(address).and_then([](const Object& object) { return object.as_committed_type(); });
  }
  return named;
}

/// As in h5dump, an object matches by its absolute path, a link by its path, and an attribute by its name as well.
void print_matches(DumpSession& session, const std::string& wanted) {
  bool found = false;
  const auto print_matching_object = [&](const std::string& path, const Object& object) {
    const Result<std::vector<std::string>> names = sorted_attributes(object, session.settings.sorting);
    if (!session.check(names)) return;
    for (const std::string& name : *names) {
      if (name != wanted && join_path(path, name) != wanted) continue;
      print_attribute(session, object, name);
      found = true;
    }
    if (path != wanted) return;
    print_object(session, wanted, object);
    found = true;
  };
  const auto visit = [&](const WalkEntry& entry) {
    if (entry.object != nullptr) return print_matching_object(entry.path, *entry.object);
    if (entry.link.kind == LinkKind::hard || (entry.path != wanted && entry.path.substr(1) != wanted)) return;
    print_link(session, wanted, entry.link, nullptr);
    found = true;
  };
  print_matching_object("/", session.file);
  Walk(session.settings.sorting).run(session.file, "/", visit, [&](const Error& error) { session.out.report(error); });
  if (!found) session.out.warn(session.file.name() + ": nothing matches " + wanted);
}

template <class Handle>
Result<void> print_found(DumpSession& session, const DumpRequest& request, const Result<Handle>& object) {
  if (!object) return object.error();
  print_object(session, request.path, *object, request.subset ? &*request.subset : nullptr);
  return {};
}

}  // namespace

Result<void> print_request(DumpSession& session, const DumpRequest& request) {
  ++session.request;
  switch (request.kind) {
    case DumpRequest::Kind::attribute: return print_attribute_at(session, request.path);
    case DumpRequest::Kind::dataset: return print_found(session, request, session.file.dataset(request.path));
    case DumpRequest::Kind::group: return print_found(session, request, session.file.group(request.path));
    case DumpRequest::Kind::link: return print_link_at(session, request.path);
    case DumpRequest::Kind::datatype: return print_found(session, request, find_committed_type(session, request.path));
    case DumpRequest::Kind::any: print_matches(session, request.path);
  }
  return {};
}

}  // namespace slab5::tool
