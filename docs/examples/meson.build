# The manual's programs. The tests run each in an empty directory; without the tests they are built only on request.
examples = [
  'readme',
  'checkpoint',
  'drivers',
  'edit',
  'nexus',
  'references',
  'selections',
  'table',
  'tour',
  'two_bits',
  'demo',
  'filters',
  'swmr',
  'other_files',
  'mutator',
]
needed_filters = {'demo': 'deflate', 'two_bits': 'nbit'}

foreach name : examples
  program = executable(name, name + '.cpp', dependencies: slab5_dep, cpp_args: warning_args,
    build_by_default: gtest_dep.found(), override_options: gtest_dep.found() ? quick_to_compile : [])
  if gtest_dep.found() and (name not in needed_filters or has[needed_filters[name]])
    test('example_' + name, in_scratch_directory, args: program, suite: 'examples')
  endif
endforeach
