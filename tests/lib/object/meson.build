suites += {'external_path': files('external_path_test.cpp')}
