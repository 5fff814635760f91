if has['remote']
  test('remote', executable('remote_test', 'target_test.cpp', cpp_args: test_args, override_options: quick_to_compile,
    link_with: slab5_remote_archive, include_directories: remote_includes,
    dependencies: [slab5_internal_dep, gtest_dep, remote_dependencies]), suite: 'unit')
endif
