project('slab5', 'cpp',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>= 1.0.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=3', 'default_library=static', 'unity_size=1000'])

cpp = meson.get_compiler('cpp')
can_write = get_option('write')
favours_speed = get_option('favour') == 'auto' ? get_option('optimization') != 's' : get_option('favour') == 'speed'

# What the libraries, the tool and the tests all hold to.
warning_args = ['-Wshadow', '-Wconversion', '-Wno-sign-conversion']
# GCC loses track of the rule that a Result without an error has a value, and warns where the value is used.
if cpp.get_id() == 'gcc'
  add_project_arguments('-Wno-maybe-uninitialized', language: 'cpp')
endif
# In a unity build GCC takes each source for a header.
if get_option('unity') != 'off' and cpp.get_id() == 'gcc'
  add_project_arguments('-Wno-subobject-linkage', language: 'cpp')
endif
library_args = warning_args + ['-fno-exceptions', '-fno-rtti', '-ffunction-sections', '-fdata-sections']
library_args += cpp.get_supported_arguments('-fno-semantic-interposition')
# No exception may pass through the libraries, and on x86-64 their unwind tables would be a fifth of a small program.
if get_option('optimization') == 's'
  library_args += '-fno-asynchronous-unwind-tables'
  # GCC moves values out of loops even then, and spills them, which adds about one percent.
  library_args += cpp.get_id() == 'gcc' ? ['-fno-move-loop-invariants', '-fno-tree-loop-optimize'] : []
  if host_machine.cpu_family().startswith('x86')
    # This has shorter ways to load small constants, and saves about as much. So do the next four together.
    library_args += cpp.get_supported_arguments('-Oz')
    if cpp.get_id() == 'gcc'
      library_args += ['-fno-expensive-optimizations', '-fno-guess-branch-probability', '-fno-caller-saves',
        '-fno-if-conversion']
    endif
  endif
endif
# These releases of GCC can delete stores that are needed; tests/compiler/gcc_ipa_modref.cpp shows how.
gcc_version = cpp.version()
if cpp.get_id() == 'gcc' and gcc_version.version_compare(gcc_version.startswith('14') ? '<14.4' : '<13.4')
  library_args += '-fno-ipa-modref'
endif
if host_machine.system() == 'windows' and get_option('default_library') != 'static'
  library_args += '-DSLAB5_EXPORTS'
endif

# Internal headers are named from the project's root, as "format/base/cursor.hpp".
internal_includes = include_directories('.')

subdir('config')
subdir('format')
subdir('lib')
subdir('remote')
subdir('mpi')
subdir('capi')
subdir('tools')
subdir('tests')
if can_write and has_every_feature
  subdir('docs/examples')
endif
