lib_sources += files(
  'core.cpp',
  'driver.cpp',
  'family.cpp',
  'memory_driver.cpp',
  'multi.cpp',
  'open_by_name.cpp',
  'path.cpp',
  'sec2.cpp',
  'stdio.cpp',
  host_machine.system() == 'none' ? 'system_none.cpp' : 'system_posix.cpp',
)
