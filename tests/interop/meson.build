# Programs that the interop tests drive.
interop_helpers = [
  'convert_datasets',
  'write_references',
  'many_objects',
  'netcdf_peer',
  'model_editor',
  'edit_names',
  'crash_states',
  'endless_writer',
  'random_edits',
  'swmr_peer',
]

foreach name : interop_helpers
  executable(name, name + '.cpp', dependencies: slab5_dep, cpp_args: test_args, override_options: quick_to_compile)
endforeach
executable('device_logs', 'device_logs.cpp', include_directories: [device_models, internal_includes],
  dependencies: slab5_dep, cpp_args: test_args, override_options: quick_to_compile)
