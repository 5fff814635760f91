# The tests that hold in every build, whichever features it lacks.
profile_args = {'dependencies': [slab5_internal_dep, gtest_dep], 'cpp_args': test_args, 'override_options': quick_to_compile}
test('profile', executable('profile_test', 'logging_test.cpp', 'refusals_test.cpp', kwargs: profile_args), timeout: 300,
  suite: 'unit', env: {'NEEDS_NO_FEATURE': '1'})
if not has_every_feature
  add_test_setup('skip_refused', exe_wrapper: find_program('skip_refused.py'), is_default: true)
endif

# For with_libhdf5.py.
executable('peer', 'peer.cpp', dependencies: slab5_dep, cpp_args: warning_args)
