if can_write
  suites += {'typed': files('typed_test.cpp'), 'typed_no_exceptions': files('typed_test.cpp')}
  suites += {'large_values_thread': files('large_values_test.cpp')}
  suites += {'group': files('group_test.cpp')}
  suites += {'lifetime': files('lifetime_test.cpp', 'reference_origin_test.cpp')}
  suites += {'dimension_scales': files('dimension_scales_test.cpp')}
  suites += {'removal': files('removal_test.cpp')}
  suites += {'resize': files('resize_test.cpp')}
  suites += {'object': files('unnamed_test.cpp', 'lists_test.cpp', 'attribute_test.cpp', 'object_options_test.cpp',
    'file_options_test.cpp', 'short_cuts_test.cpp')}
endif
