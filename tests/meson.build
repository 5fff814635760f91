subdir('bench')
subdir('embedded')

gtest_dep = dependency('gtest', main: true, include_type: 'system',
  required: get_option('tests').disable_auto_if(meson.is_subproject()))
if not gtest_dep.found()
  subdir_done()
endif
if gtest_dep.type_name() == 'system'
  # Meson may have found only GoogleTest's sources, as it does for a cross build. One copy serves all suites.
  gtest_dep = declare_dependency(
    link_with: static_library('gtest', dependencies: gtest_dep, override_options: ['optimization=0', 'werror=false']),
    dependencies: gtest_dep.partial_dependency(compile_args: true, includes: true))
endif

test_args = ['-Wshadow', '-DSLAB5_TESTDATA="@0@"'.format(meson.project_source_root() / 'testdata')]
# The time goes into compiling the tests, and into running the library.
quick_to_compile = ['optimization=0']

if can_write
  subdir('profile')
  # Its tests run the check of a file.
  if has['chunk_walks']
    subdir('device')
  endif
endif
if not has_every_feature
  subdir_done()
endif

# Each directory names its suites here: one program each, from the sources given.
# Those with "thread" in their name also run under ThreadSanitizer.
suites = {}
foreach directory : ['format/base', 'format/superblock', 'format/header', 'format/btree', 'format/heap', 'format/index',
                     'format/value', 'lib/thread', 'lib/driver', 'lib/storage', 'lib/filter', 'lib/convert',
                     'lib/select', 'lib/dataset', 'lib/file', 'lib/object', 'lib/copy', 'lib/inspect']
  subdir(directory)
endforeach

# Each program parses GoogleTest anew, so a unity build with large units, which is made once, joins the suites.
# Not for Windows: the time of MinGW's linker grows with the square of an object's inline functions.
if get_option('unity') == 'on' and get_option('unity_size') >= 100 and host_machine.system() != 'windows'
  separate = {}
  joined = []
  foreach name, sources : suites
    if name.contains('thread') or name.endswith('no_exceptions')
      separate += {name: sources}
    else
      joined += sources
    endif
  endforeach
  suites = separate + {'unit': joined}
endif

foreach name, sources : suites
  program = executable(name + '_test', sources, dependencies: [slab5_internal_dep, gtest_dep],
    cpp_args: test_args + (name.endswith('no_exceptions') ? ['-fno-exceptions'] : []),
    override_options: quick_to_compile)
  suite = name.contains('thread') ? 'threads' : 'unit'
  test(name, program, timeout: 900, suite: name.endswith('no_exceptions') ? 'headers' : suite)
endforeach

subdir('remote')
subdir('tools')
if has_capi
  subdir('capi')
endif

if has_mpi
  subdir('mpi')
endif

in_scratch_directory = find_program('support/in_scratch_directory')
if can_write
  subdir('interop')
  subdir('fuzz')
endif

if cpp.get_id() == 'gcc'
  test('gcc_ipa_modref', executable('gcc_ipa_modref', 'compiler/gcc_ipa_modref.cpp', cpp_args: library_args,
    override_options: ['optimization=2']), suite: 'unit')
endif
test('layers', find_program('layers/check_includes.py'), suite: 'headers')
test('samples', find_program('docs/check_samples.py'), suite: 'examples')
test('must_not_compile', find_program('must_not_compile/check_misuse.py'), timeout: 120, suite: 'headers',
  args: [cpp.cmd_array(), '-I' + meson.project_source_root() / 'lib/include',
         '-I' + meson.project_source_root() / 'format/include', '-I' + meson.project_build_root() / 'format/include'])
