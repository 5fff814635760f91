# The tests that hold in every build, and so are all that one without some of the features runs.
profile_args = {'dependencies': [slab5_internal_dep, gtest_dep], 'cpp_args': test_args, 'override_options': quick_to_compile}
test('profile', executable('profile_test', 'logging_test.cpp', 'refusals_test.cpp', kwargs: profile_args), timeout: 300,
  suite: 'unit')

# For with_libhdf5.py.
executable('peer', 'peer.cpp', dependencies: slab5_dep, cpp_args: warning_args)
