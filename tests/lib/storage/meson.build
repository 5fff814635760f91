if can_write
  suites += {'storage': files('durability_test.cpp', 'editor_test.cpp', 'memo_test.cpp', 'open_test.cpp')}
  if threads_dep.found()
    suites += {'storage_threads': files('threads_test.cpp')}
  endif
endif
