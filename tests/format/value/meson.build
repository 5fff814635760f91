suites += {'selection': files('selection_test.cpp')}
suites += {'datatype': files('datatype_test.cpp')}
