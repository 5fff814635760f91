suites += {'selection': files('selection_test.cpp')}
