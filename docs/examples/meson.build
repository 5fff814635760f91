# The manual's programs. The tests run each in an empty directory.
examples = [
  'readme',
  'drivers',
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
]

foreach name : examples
  program = executable(name, name + '.cpp', dependencies: slab5_dep, cpp_args: warning_args,
    override_options: quick_to_compile)
  if name != 'demo' or deflate_dep.found()
    test('example_' + name, in_scratch_directory, args: program, suite: 'examples')
  endif
endforeach
