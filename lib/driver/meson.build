lib_sources += files(
  'core.cpp',
  'family.cpp',
  'memory_driver.cpp',
  'multi.cpp',
  'open_by_name.cpp',
  'path.cpp',
  'sec2.cpp',
  'stdio.cpp',
)

has_file_system = get_option('file_system') and host_machine.system() != 'none'
system_layer = host_machine.system() == 'windows' ? 'system_windows.cpp' : 'system_posix.cpp'
feature_args += '-DSLAB5_FILE_SYSTEM=@0@'.format(has_file_system.to_int())
lib_sources += files(has_file_system ? system_layer : 'system_none.cpp')
