if can_write
  suites += {'object_header': files('object_header_test.cpp')}
endif
