suites += {'superblock': files('superblock_test.cpp')}
