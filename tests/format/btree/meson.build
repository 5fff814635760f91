if can_write
  suites += {'btree': files('btree_v2_test.cpp')}
endif
