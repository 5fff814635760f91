#include "frame/edit.hpp"

#include <cstdio>
#include <slab5/path_end.hpp>

namespace slab5::tool {
namespace {

Result<void> commit_work(const File& file, FunctionRef<Result<void>(const File&)> work) {
  SLAB5_TRY(file.transaction([&] { return work(file); }));
  SLAB5_TRY(file.flush());
  return file.close();
}

}  // namespace

Result<void> edit_file(const std::string& path, FileOptions options, FunctionRef<Result<void>(const File&)> work) {
  options.mode = Mode::read_write;
  SLAB5_TRY_ASSIGN(const File file, File::open(path, options));
  return commit_work(file, work);
}

Result<void> edit_or_create_file(const std::string& path, FileOptions options,
                                 FunctionRef<Result<void>(const File&)> work) {
  options.mode = Mode::read_write;
  const Result<File> existing = File::open(path, options);
  if (existing) return commit_work(*existing, work);
  if (existing.error().code() != ErrorCode::not_found) return existing.error();
  SLAB5_TRY_ASSIGN(const File file, File::create(path, options));
  Result<void> done = commit_work(file, work);
  if (!done) {
    static_cast<void>(file.close());
    static_cast<void>(std::remove(path.c_str()));
  }
  return done;
}

Result<void> require_within(const File& file, const std::string& path) {
  const Result<PathEnd> end = file.follow_within_file(path, Limits().link_hops);
  if (!end || !end->link || end->link->kind != LinkKind::external) return {};
  const Error outside(ErrorCode::denied, "it lies in " + end->link->file + "; name that file to change it");
  return outside.within(path).within(file.name());
}

}  // namespace slab5::tool
