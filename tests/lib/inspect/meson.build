suites += {'inspect': files('inspect_test.cpp')}
