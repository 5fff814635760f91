suites += {'filter': files('pipeline_test.cpp')}
