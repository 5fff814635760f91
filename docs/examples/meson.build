# The manual's programs. The tests run each in an empty directory; without the tests they are built only on request.
examples = [
  'readme',
  'checkpoint',
  'drivers',
  'edit',
  'nexus',
  'references',
  'selections',
  'matlab',
  'netcdf',
  'state',
  'table',
  'tour',
  'two_bits',
  'demo',
  'filters',
  'swmr',
  'other_files',
  'mutator',
]
if has['remote']
  executable('remote', 'remote.cpp', dependencies: slab5_remote_dep, cpp_args: warning_args,
    build_by_default: gtest_dep.found(), override_options: gtest_dep.found() ? quick_to_compile : [])
endif
needed_filters = {'demo': 'deflate', 'two_bits': 'nbit'}
arguments = {'matlab': meson.project_source_root() / 'testdata/matlab/session.mat'}
# Eigen and xtensor are slow to compile, so plain and cross builds, which CI makes many of, do without them.
libraries = {}
if gtest_dep.found() and get_option('buildtype') != 'plain' and not meson.is_cross_build()
  foreach name, package : {'eigen': 'eigen3', 'xtensor': 'xtensor'}
    library = dependency(package, include_type: 'system', required: false)
    if library.found()
      libraries += {name: library}
      examples += name
    endif
  endforeach
endif
if libraries.keys().length() == 2
  test('array_libraries', executable('array_libraries_test', '../../tests/lib/convert/array_libraries_test.cpp',
    dependencies: [slab5_internal_dep, gtest_dep, libraries['eigen'], libraries['xtensor']], cpp_args: test_args,
    override_options: quick_to_compile), suite: 'unit')
endif
# 'mdspan' needs another standard library, so tests/consumer/run builds it.

foreach name : examples
  program = executable(name, name + '.cpp', dependencies: [slab5_dep, libraries.get(name, [])], cpp_args: warning_args,
    build_by_default: gtest_dep.found(), override_options: gtest_dep.found() ? quick_to_compile : [])
  if gtest_dep.found() and (name not in needed_filters or has[needed_filters[name]])
    test('example_' + name, in_scratch_directory, args: [program, arguments.get(name, [])], suite: 'examples')
  endif
endforeach

# tests/mpi runs it.
if has_mpi
  executable('simulation', 'simulation.cpp', dependencies: slab5_mpi_dep, cpp_args: warning_args,
    build_by_default: gtest_dep.found(), override_options: gtest_dep.found() ? quick_to_compile : [])
endif
