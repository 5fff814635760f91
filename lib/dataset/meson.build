lib_sources += files(
  'batches.cpp',
  'chunk_cache.cpp',
  'chunked_read.cpp',
  'chunked_store.cpp',
  'contiguous_store.cpp',
  'dataset_context.cpp',
  'description.cpp',
  'fill.cpp',
  'plain_array.cpp',
  'stored_dataset.cpp',
  'transfer.cpp',
)
lib_editing_sources += files(
  'cache_undo.cpp',
  'chunk_batch.cpp',
  'chunk_choice.cpp',
  'chunked_resize.cpp',
  'chunked_store_edit.cpp',
  'chunked_writer.cpp',
  'create.cpp',
  'stored_dataset_edit.cpp',
)
