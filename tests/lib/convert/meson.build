suites += {'convert': files('convert_test.cpp', 'untyped_tools_test.cpp') +
  (can_write ? files('variable_values_test.cpp') : [])}
if can_write and has_every_feature
  suites += {'state': files('state_test.cpp'), 'conventions': files('matlab_test.cpp', 'netcdf_test.cpp')}
endif
