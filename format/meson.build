subdir('include/slab5')
format_includes = include_directories('include')

# Each directory adds to these. The editing sources are left out with -Dwrite=false.
format_sources = []
format_editing_sources = []
foreach directory : ['base', 'value', 'superblock', 'header', 'btree', 'heap', 'index']
  subdir(directory)
endforeach

format_library = static_library('slab5_format', format_sources, can_write ? format_editing_sources : [],
  include_directories: [internal_includes, format_includes],
  cpp_args: library_args,
  gnu_symbol_visibility: 'inlineshidden')

format_dep = declare_dependency(link_with: format_library, include_directories: [internal_includes, format_includes])

install_subdir('include/slab5', install_dir: get_option('includedir'), exclude_files: ['config.hpp.in', 'meson.build'])
