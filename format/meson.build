subdir('include/slab5')
format_includes = include_directories('include')

format_library = static_library('slab5_format', files(sources['format']),
  include_directories: [internal_includes, format_includes],
  cpp_args: library_args + feature_args,
  gnu_symbol_visibility: 'inlineshidden')

format_dep = declare_dependency(link_with: format_library, include_directories: [internal_includes, format_includes],
  compile_args: feature_args)

install_subdir('include/slab5', install_dir: get_option('includedir'), exclude_files: ['config.hpp.in', 'meson.build'])
