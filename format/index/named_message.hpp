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

  /// Takes the body, the name and a link's creation order from `bytes`.
  Result<void> decode(StorageKind kind);
};

/// The caller checks the cursor's status.
std::string_view decode_name(Cursor& in, StorageKind kind);

/// Message::name_hash, which is never 0. A build for size has none.
inline std::uint8_t short_hash_of(std::string_view name) {
  return kFavoursSpeed ? std::max<std::uint8_t>(static_cast<std::uint8_t>(quick_hash(name) >> 56U), 1) : 0;
}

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
