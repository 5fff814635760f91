// How a file's memory budget is divided. Each cache and batch takes its size from one of these shares.
#pragma once

#include <cstddef>
#include <cstdint>

#include "format/base/arithmetic.hpp"
#include "format/base/bytes.hpp"

namespace slab5::internal {

/// One `parts`th of the budget, and at most `ceiling` bytes.
struct BudgetShare {
  std::size_t parts;
  std::size_t ceiling = SIZE_MAX;
};

namespace share {

// format

/// The object headers and indexes that stay decoded between calls.
inline constexpr BudgetShare kMemos{64, 4 * kMiB};
/// How many groups stay decoded, each within that share. This is a count, one for each 256 MiB.
inline constexpr BudgetShare kMemoWays{256 * kMiB, 32};
/// The direct blocks that an open fractal heap keeps at hand.
inline constexpr BudgetShare kKnownHeapBlocks{256, kMiB};
/// A Buffer larger than this grows in small steps.
inline constexpr BudgetShare kLargeBuffer{16};
/// The largest global heap collection that is cached whole. Larger ones are read in pieces.
inline constexpr BudgetShare kCachedCollection{8, 256 * kKiB};
/// A transfer's tables of where the objects of global heap collections lie.
inline constexpr BudgetShare kCollectionTables{16, 256 * kMiB};
/// The record of which global heap objects were written since the file was opened.
inline constexpr BudgetShare kOwnHeapObjects{16, 64 * kMiB};
/// The blocks of a filtered fractal heap that stay decoded.
inline constexpr BudgetShare kUnfilteredHeapBlocks{8, 16 * kMiB};
/// How many links Group::for_each_link() fetches at a time. This share counts links, not bytes.
inline constexpr BudgetShare kLinksPerBatch{4 * kKiB, 256};

// lib/io

/// What a read of metadata fetches at first, and the most that it grows to while reads move forward.
inline constexpr BudgetShare kReadPage{64, 4 * kKiB};
inline constexpr BudgetShare kReadAhead{64, 64 * kKiB};
/// The pages that small reads have come back to.
inline constexpr BudgetShare kRevisitedPages{64, 4 * kMiB};
/// What has been fetched of a distant file.
inline constexpr BudgetShare kPageCache{4, 256 * kMiB};
/// Small writes that are combined into one. It holds a whole aligned MiB, and the write that crosses its end.
inline constexpr BudgetShare kWriteBuffer{32, kMiB + kMiB / 4};
/// Small writes that lie apart, and wait for others near them.
inline constexpr BudgetShare kScatteredWrites{32, 4 * kMiB};
/// The buffer through which bytes are copied within the file.
inline constexpr BudgetShare kCopyBuffer{32, 256 * kKiB};

// lib/storage

inline constexpr BudgetShare kBlockCache{8, 32 * kMiB};
/// Dirty blocks that are written back together.
inline constexpr BudgetShare kWriteBackBatch{16, kMiB};
/// Changes to committed bytes that may wait in memory for a commit.
inline constexpr BudgetShare kDeferredBytes{8, 16 * kMiB};
/// The list of places that one call changes, once their bytes have moved to the file.
inline constexpr BudgetShare kDeferredPlaces{3};
/// Each set of free or allocated ranges.
inline constexpr BudgetShare kRangeSet{32};
/// A journal record that is built in memory. A larger one streams to the file.
inline constexpr BudgetShare kJournalRecord{16, kMiB};
/// Fresh bytes that a record takes a copy of. Writing more would cost as much as the sync that the copy saves.
inline constexpr BudgetShare kJournalCopies{32, 256 * kKiB};
/// These two take disk, not memory, but a device with little of the one has little of the other: the smallest slot of
/// a journal, and the most space that is reserved ahead of the file's growth.
inline constexpr BudgetShare kJournalSlot{16, 16 * kKiB};
inline constexpr BudgetShare kJournalGap{1, 16 * kMiB};
/// One page of an undo log. The first stays from one call to the next.
inline constexpr BudgetShare kUndoPage{64, 16 * kKiB};

// lib/convert and lib/select

/// The lists of global heap objects that are inserted together, and of those that are freed together.
inline constexpr BudgetShare kHeapInsertBatch{16, 256 * kKiB};
inline constexpr BudgetShare kHeapReleaseBatch{32, kMiB};
/// The runs of a list of points or blocks that are sorted by chunk at a time.
inline constexpr BudgetShare kSortedRuns{16, 64 * kMiB};
/// The runs that are passed to a virtual dataset's source at a time.
inline constexpr BudgetShare kProjectedRuns{32, 2 * kMiB};

// lib/dataset

/// The elements that one thread reads at a time: few enough to stay in its processor's cache.
inline constexpr BudgetShare kTransferWindow{16, 256 * kKiB};
/// The same for a long write. The system takes one of this size nearly twice as fast as four of a window's.
inline constexpr BudgetShare kWriteWindow{16, kMiB};
/// A window that is transposed into the caller's array, where each column should get a long run.
inline constexpr BudgetShare kStripedWindow{16, kMiB};
/// The elements that are converted at a time on their way to or from the pieces of a caller's container.
inline constexpr BudgetShare kPieceStage{32, 64 * kKiB};
/// The same for a long read from the disk.
inline constexpr BudgetShare kStreamWindow{16, kMiB};
/// The buffers of all the threads of one transfer.
inline constexpr BudgetShare kWorkerBuffers{4};
/// The ranges that one read asks for at a time, if the driver can wait for many at once.
inline constexpr BudgetShare kRangesInFlight{8, 256 * kMiB};
/// The largest chunk that is chosen for a new dataset.
inline constexpr BudgetShare kChosenChunk{16, kMiB};
/// Clean chunks in the cache, at first and after reads of rows have raised it.
inline constexpr BudgetShare kCleanChunks{8, 64 * kMiB};
inline constexpr BudgetShare kMostCleanChunks{4, 512 * kMiB};
/// Chunks that are decoded before a call asks for them.
inline constexpr BudgetShare kChunksReadAhead{8, 32 * kMiB};
/// No chunk becomes dirty while the dirty ones take more than this. Writing them back needs memory too.
inline constexpr BudgetShare kDirtyChunks{8};
/// Once they have grown to this, they are all written back.
inline constexpr BudgetShare kMostDirtyChunks{5};
/// Dirty chunks that are kept whole, with and without filters. Those that hold only appended rows do not count on
/// these.
inline constexpr BudgetShare kDirtyFilteredChunks{4, 512 * kMiB};
inline constexpr BudgetShare kDirtyPlainChunks{4, 64 * kMiB};
/// Once dirty chunks take this much, an append keeps only the rows of its chunk that are in use.
inline constexpr BudgetShare kWholeAppendedChunks{32, 16 * kMiB};
/// A chunk and the buffers of its filters. One that needs more is never left for a later call to encode.
inline constexpr BudgetShare kEncodingBuffers{2};
/// The chunks that are encoded side by side.
inline constexpr BudgetShare kEncodingBatch{16, 256 * kMiB};
/// The ids of one dataset's heap objects that wait for a write-back to be freed.
inline constexpr BudgetShare kOverwrittenHeapIds{64, kMiB};
/// One batch of Dataset::read_batches() without filters. Each thread that reads strings has one, and a window as large.
inline constexpr BudgetShare kPlainBatch{32, 512 * kKiB};
/// The same with filters: of variable-length values, of others, and where the cache cannot hold a band of chunks.
inline constexpr BudgetShare kDecodedVariableBatch{8, 512 * kKiB};
inline constexpr BudgetShare kDecodedBatch{8, 8 * kMiB};
inline constexpr BudgetShare kWideBatch{4, 1024 * kMiB};
/// The datasets that stay open because they are dirty.
inline constexpr BudgetShare kDirtyDatasets{8};
/// The points and runs of a request that are sorted by their virtual mappings at one time.
inline constexpr BudgetShare kVirtualCandidates{32, 4 * kMiB};

// lib/file, lib/object and lib/copy

/// The objects that references lead to, and those whose link counts are too low.
inline constexpr BudgetShare kLinkCensus{8};
/// Stored chunks that a copy passes on in one write.
inline constexpr BudgetShare kCopiedChunks{16, kMiB};
/// A batch of elements without filters. It is large enough for the driver to allocate its space at once.
inline constexpr BudgetShare kCopiedBatch{32, 2 * kMiB};
/// How many links of a group a copy takes in the order of their addresses. This share counts links.
inline constexpr BudgetShare kCopiedLinks{16 * kKiB, 4096};
/// Decoded elements that a copy moves in one step.
inline constexpr BudgetShare kCopiedElements{8, 8 * kMiB};
/// How many linked files stay open without a handle, and how many sources of virtual datasets. These are counts, one
/// for each 256 MiB.
inline constexpr BudgetShare kLinkedFiles{256 * kMiB, 32};
inline constexpr BudgetShare kVirtualSources{256 * kMiB, 15};
/// How many sources in the virtual dataset's own file stay open, one for each MiB.
inline constexpr BudgetShare kOwnVirtualSources{kMiB, 4096};

}  // namespace share
}  // namespace slab5::internal
