# Tests of the C API. They link the shared library, as a program does.
capi_test_sources = files(
  'base_test.cpp',
  'file_threads_test.cpp',
  'library_test.cpp',
  'properties_test.cpp',
  'repeated_calls_test.cpp',
)
test('capi', executable('capi_test', capi_test_sources, dependencies: [capi_dep, gtest_dep, threads_dep],
  include_directories: internal_includes, cpp_args: test_args, override_options: quick_to_compile), suite: 'threads')

# The transfer layer is tested from within, so this program holds the library's objects.
test('capi_transfer_layer', executable('transfer_layer_test', 'transfer_layer_test.cpp', '../../capi/abi/abi_320.cpp',
  dependencies: [gtest_dep, capi_dependencies], link_with: [capi_common, slab5_archive],
  include_directories: [internal_includes, public_includes, capi_includes], cpp_args: test_args,
  override_options: quick_to_compile), suite: 'unit')

foreach abi, library : {'320': capi_library, '310': capi_library_310}
  test('capi_headers_' + abi, find_program('check_headers.py'), suite: 'headers', timeout: 300,
    args: [meson.project_source_root() / 'capi/include', abi, cpp.cmd_array()])
  # Python cannot load a library that needs a sanitizer's runtime.
  if get_option('b_sanitize') == 'none'
    test('capi_refused_' + abi, find_program('check_refused.py'), suite: 'unit',
      args: [meson.project_source_root(), library])
  endif
endforeach
if has_capi_redirect and get_option('b_sanitize') == 'none'
  test('capi_run', find_program('check_run.py'), args: slab5_tool, suite: 'unit',
    depends: [capi_redirect, capi_hl_library, capi_hl_library_310])
endif
if get_option('b_sanitize') == 'none'
  test('capi_highfive', find_program('check_highfive'), args: [capi_library, cpp.cmd_array()], suite: 'headers', timeout: 300)
endif
