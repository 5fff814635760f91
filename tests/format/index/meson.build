if can_write
  suites += {'index': files('chunk_index_test.cpp', 'message_storage_test.cpp', 'symbol_table_test.cpp')}
endif
