if can_write
  suites += {'storage': files('editor_test.cpp')}
endif
