suites += {'thread_pool': files('thread_pool_test.cpp')}
