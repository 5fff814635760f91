public_includes = [format_includes, include_directories('include')]

# Each directory adds to these. The editing sources are left out with -Dwrite=false.
lib_sources = []
lib_editing_sources = []
lib_dependencies = []
feature_args = []
foreach directory : ['thread', 'driver', 'storage', 'filter', 'convert', 'select', 'dataset', 'object']
  subdir(directory)
endforeach

slab5_library = static_library('slab5', lib_sources, can_write ? lib_editing_sources : [],
  include_directories: [internal_includes, public_includes],
  cpp_args: library_args + feature_args,
  dependencies: lib_dependencies,
  link_with: format_library,
  gnu_symbol_visibility: 'inlineshidden')

slab5_dep = declare_dependency(link_with: slab5_library, include_directories: public_includes)

# For the tests of the library's parts.
slab5_internal_dep = declare_dependency(
  dependencies: [slab5_dep, format_dep, lib_dependencies],
  compile_args: feature_args)
