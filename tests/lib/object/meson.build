# It makes symbolic links and pipes.
if host_machine.system() != 'windows'
  suites += {'external_path': files('external_path_test.cpp')}
endif
if can_write
  suites += {'typed': files('typed_test.cpp'), 'typed_no_exceptions': files('typed_test.cpp')}
  suites += {'group': files('group_test.cpp')}
  suites += {'copy': files('copy_test.cpp', 'dimension_scales_test.cpp')}
endif
