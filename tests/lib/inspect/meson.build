suites += {'inspect': files('inspect_test.cpp') + (can_write ? files('hostile_test.cpp') : [])}
