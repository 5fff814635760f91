suites += {'driver': files('driver_test.cpp')}
