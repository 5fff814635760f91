if can_write
  suites += {'heap': files('fractal_heap_test.cpp', 'global_heap_test.cpp')}
endif
