suites += {'external_path': files('external_path_test.cpp')}
if can_write
  suites += {'typed': files('typed_test.cpp'), 'typed_no_exceptions': files('typed_test.cpp')}
  suites += {'group': files('group_test.cpp')}
endif
if can_write
  suites += {'copy': files('copy_test.cpp')}
endif
