// What links and attributes have in common: a message with a name.
#pragma once

#include "format/base/checksum.hpp"
#include "format/header/message/storage_info.hpp"
#include "format/header/shared_message_table.hpp"

namespace slab5::internal {

/// Borrows its name and its body.
struct NamedMessage {
  std::string_view name{};
  Bytes body{};
  /// Means something only if the object tracks it.
  std::uint64_t creation_order = 0;
  /// Present for an attribute whose body lies in the shared message heap.
  std::optional<SharedId> shared{};
};

/// One that was read from the file.
struct PinnedMessage : NamedMessage {
  PinnedBytes bytes;

  /// `creation_order` is that of an attribute.
  static Result<PinnedMessage> decode(StorageKind kind, PinnedBytes&& bytes, std::uint64_t creation_order,
                                      const std::optional<SharedId>& shared);
};

Result<std::string_view> decode_name(Cursor&& in, StorageKind kind);

/// Sees the message that a search has found. The creation order is that of an attribute.
using FoundMessage = FunctionRef<Result<void>(Cursor& body, std::uint64_t creation_order)>;
using NamedMessageVisitor = FunctionRef<Result<Step>(const PinnedMessage&)>;

/// Names sort by their hashes first.
struct NameKey {
  explicit NameKey(std::string_view text) : hash(lookup3(as_bytes(text))), name(text) {}

  bool operator<(const NameKey& other) const { return hash != other.hash ? hash < other.hash : name < other.name; }

  std::uint32_t hash;
  std::string_view name;
};

}  // namespace slab5::internal
