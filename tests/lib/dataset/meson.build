if can_write
  suites += {
    'dataset': files('chunk_reading_test.cpp', 'dataset_model_test.cpp', 'dataset_test.cpp',
                     'external_storage_test.cpp', 'many_calls_test.cpp', 'small_calls_test.cpp', 'write_back_test.cpp'),
    'prefetch_threads': files('prefetch_test.cpp'),
    'transfer_threads': files('transfer_threads_test.cpp'),
    'virtual': files('mapping_index_test.cpp', 'virtual_test.cpp'),
  }
endif
