if can_write
  suites += {'object_header': files('message_test.cpp', 'object_header_test.cpp')}
endif
