suites += {'select': files('region_test.cpp')}
