# The programs that tests/embedded/measure holds to their sizes. They need no GoogleTest.
if host_machine.system() == 'none'
  name = can_write ? 'logger' : 'reader'
  executable(name, name + '.cpp', 'runtime.cpp', dependencies: slab5_dep, link_depends: 'board.ld',
    cpp_args: [warning_args, '-D_DEFAULT_SOURCE'],
    link_args: ['-T' + meson.current_source_dir() / 'board.ld', '--crt0=semihost', '-DPICOLIBC_INTEGER_PRINTF_SCANF'],
    build_by_default: false)
elif can_write
  executable('smallest', 'smallest.cpp', dependencies: slab5_dep, cpp_args: warning_args, build_by_default: false)
endif
