#include "format/index/symbol_table_entry.hpp"

namespace slab5::internal {
namespace {

enum class EntryCache : std::uint32_t { nothing = 0, symbol_table = 1, soft_link = 2 };

}  // namespace

Result<SymbolTableEntry> decode_symbol_table_entry(Cursor& in) {
  const std::size_t end = in.position() + symbol_table_entry_size(in.sizes());
  Result<SymbolTableEntry> entry = SymbolTableEntry();
  entry->name_offset = in.length("link name offset");
  entry->header = in.address("object header address");
  const auto cache = EntryCache{in.u32("cache type")};
  in.skip(4);
  in.require(cache <= EntryCache::soft_link, "a symbol table entry has an unknown cache type");
  if (cache == EntryCache::soft_link) entry->target_offset = in.u32("offset to link value");
  if (cache == EntryCache::symbol_table) {
    // A failure sticks to the cursor.
    if (const Result<SymbolTableMessage> table = decode_symbol_table(in))
      entry->cached_table = {table->btree, table->heap};
  }
  in.skip(end - in.position());
  if (!in.ok()) entry = in.damaged({});
  return entry;
}

#if SLAB5_WRITE

void encode_symbol_table_entry(Encoder& out, const SymbolTableEntry& entry) {
  const std::size_t start = out.size();
  const EntryCache cache = entry.target_offset  ? EntryCache::soft_link
                           : entry.cached_table ? EntryCache::symbol_table
                                                : EntryCache::nothing;
  out.length(entry.name_offset).address(entry.header).u32(static_cast<std::uint32_t>(cache)).zeros(4);
  if (cache == EntryCache::soft_link) out.u32(*entry.target_offset);
  if (cache == EntryCache::symbol_table) encode_symbol_table(out, *entry.cached_table);
  out.zeros(start + symbol_table_entry_size(out.sizes()) - out.size());
}

#endif

}  // namespace slab5::internal
