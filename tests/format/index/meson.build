if can_write
  suites += {'index': files('message_storage_test.cpp')}
endif
