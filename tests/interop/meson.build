# Programs that the interop tests drive.
interop_helpers = [
  'edit_names',
]

foreach name : interop_helpers
  executable(name, name + '.cpp', dependencies: slab5_dep, cpp_args: test_args, override_options: quick_to_compile)
endforeach
