gtest_dep = dependency('gtest', main: true, required: get_option('tests'))
if not gtest_dep.found()
  subdir_done()
endif

# Each directory names its suites here: one program each, from the sources given.
suites = {}
foreach directory : ['format/base', 'format/superblock', 'format/header', 'format/btree', 'format/heap', 'format/index',
                     'format/value', 'lib/thread', 'lib/driver', 'lib/storage', 'lib/filter', 'lib/convert',
                     'lib/select', 'lib/dataset', 'lib/object']
  subdir(directory)
endforeach

test_args = ['-Wshadow', '-DSLAB5_TESTDATA="@0@"'.format(meson.project_source_root() / 'testdata')]
foreach name, sources : suites
  program = executable(name + '_test', sources, dependencies: [slab5_internal_dep, gtest_dep], cpp_args: test_args)
  test(name, program, timeout: 300)
endforeach
