suites += {'convert': files('convert_test.cpp')}
