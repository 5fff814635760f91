# The programs that tests/embedded/measure holds to their sizes. They need no GoogleTest.
if host_machine.system() == 'none'
  foreach name : can_write ? ['logger', 'profile_logger', 'in_block'] : ['reader']
    executable(name, name + '.cpp', 'runtime.cpp', dependencies: slab5_dep, link_depends: 'board.ld',
      cpp_args: [warning_args, '-D_DEFAULT_SOURCE'],
      link_args: ['-T' + meson.current_source_dir() / 'board.ld', '--crt0=semihost', '-DPICOLIBC_INTEGER_PRINTF_SCANF'],
      build_by_default: false)
  endforeach
  if has_capi
    add_languages('c', native: false)
    executable('c_logger', 'c_logger.c', dependencies: capi_dep, link_depends: 'c_board.ld', c_args: '-D_DEFAULT_SOURCE',
      link_args: ['-T' + meson.current_source_dir() / 'c_board.ld', '--crt0=semihost', '-DPICOLIBC_INTEGER_PRINTF_SCANF'],
      override_options: ['c_std=c99'], build_by_default: false)
  endif
elif can_write
  foreach name : ['smallest', 'appender']
    executable(name, name + '.cpp', dependencies: slab5_dep, cpp_args: warning_args, build_by_default: false)
  endforeach
endif
