suites += {'convert': files('convert_test.cpp') + (can_write ? files('variable_values_test.cpp') : [])}
