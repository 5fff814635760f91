if can_write
  suites += {'storage': files('commit_test.cpp', 'durability_test.cpp', 'editor_test.cpp', 'journal_test.cpp',
    'locks_test.cpp', 'memo_test.cpp', 'open_test.cpp', 'space_test.cpp', 'swmr_test.cpp')}
  if threads_dep.found()
    suites += {'storage_threads': files('threads_test.cpp')}
  endif
endif
