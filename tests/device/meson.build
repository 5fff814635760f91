# The firmware chapter's drivers on models of their file systems. It replaces operator new, so it is a program by itself.
device_models = include_directories('models')
if meson.is_cross_build()
  subdir_done()
endif
test('device', executable('device_test', 'littlefs_test.cpp', 'memory_block_test.cpp', 'sd_card_test.cpp',
  has_every_feature ? 'buried_journal_test.cpp' : [],
  include_directories: device_models, dependencies: [slab5_internal_dep, gtest_dep], cpp_args: test_args,
  override_options: quick_to_compile), timeout: 900, suite: 'unit')
