# The slab5 command. It sees the public headers only.
json_dep = dependency('nlohmann_json', include_type: 'system',
  required: get_option('tool').disable_auto_if(meson.is_subproject()))
if not json_dep.found()
  slab5_tool = disabler()
  subdir_done()
endif

tool_sources = files(
  'attr.cpp',
  'check.cpp',
  'completions.cpp',
  'diff/diff.cpp',
  'diff/element_comparison.cpp',
  'diff/objects.cpp',
  'diff/types.cpp',
  'diff/values.cpp',
  'dump/batches.cpp',
  'dump/binary.cpp',
  'dump/boxes.cpp',
  'dump/catalog.cpp',
  'dump/contents.cpp',
  'dump/data.cpp',
  'dump/data_lines.cpp',
  'dump/dump.cpp',
  'dump/objects.cpp',
  'dump/properties.cpp',
  'dump/references.cpp',
  'dump/requests.cpp',
  'dump/settings.cpp',
  'export/csv.cpp',
  'export/element_texts.cpp',
  'export/export.cpp',
  'export/json.cpp',
  'export/npy.cpp',
  'export/png.cpp',
  'frame/command.cpp',
  'frame/file_access.cpp',
  'frame/json.cpp',
  'frame/names.cpp',
  'frame/new_file.cpp',
  'frame/output.cpp',
  'frame/parallel.cpp',
  'frame/progress.cpp',
  'frame/terminal.cpp',
  'frame/text.cpp',
  'frame/walk.cpp',
  'index/dimensions.cpp',
  'index/index.cpp',
  'index/json_text.cpp',
  'index/zarr_array.cpp',
  'index/zarr_format.cpp',
  'inspect.cpp',
  'ls/json.cpp',
  'ls/lister.cpp',
  'ls/ls.cpp',
  'ls/tree.cpp',
  'main.cpp',
  'manual.cpp',
  'nexus/application.cpp',
  'nexus/base_classes.cpp',
  'nexus/definitions.cpp',
  'nexus/nxdl.cpp',
  'nexus/plottable.cpp',
  'nexus/values.cpp',
  'parts/notation.cpp',
  'parts/part.cpp',
  'parts/part_read.cpp',
  'parts/statistics.cpp',
  'parts/tiling.cpp',
  'show/colour_map.cpp',
  'show/heat_map.cpp',
  'show/line_plot.cpp',
  'show/plot_axis.cpp',
  'show/plot_frame.cpp',
  'show/scale.cpp',
  'show/show.cpp',
  'show/table.cpp',
  'stats.cpp',
  'values/attributes.cpp',
  'values/cells.cpp',
  'values/columns.cpp',
  'values/element_format.cpp',
  'values/element_json.cpp',
  'values/float_format.cpp',
  'values/load.cpp',
  'values/native_type.cpp',
  'values/numpy_time.cpp',
  'values/reference_paths.cpp',
  'values/source.cpp',
)

# These are left out with -Dwrite=false.
tool_editing_sources = files(
  'concat/concat.cpp',
  'concat/copy_run.cpp',
  'concat/plan.cpp',
  'copy.cpp',
  'frame/edit.cpp',
  'mutate.cpp',
  'mv.cpp',
  'recover.cpp',
  'repack.cpp',
  'rm.cpp',
  'values/parse_value.cpp',
)

tool_args = warning_args + (has['threads'] ? ['-DSLAB5_HAS_THREADS'] : [])
tool_args += remote_args
tool_dependencies = [slab5_remote_dep, slab5_dep, json_dep, dependency('threads')]
# Without these it lacks only export's pictures and check --nexus.
foreach package, macro : {'libpng': '-DSLAB5_HAS_PNG', 'pugixml': '-DSLAB5_HAS_PUGIXML'}
  library = dependency(package, method: 'pkg-config', include_type: 'system', required: get_option('auto_features'))
  tool_dependencies += library
  tool_args += library.found() ? [macro] : []
endforeach

if has_capi and has_capi_redirect
  tool_sources += files('run.cpp')
  # A path from the tool's directory, so that an installation can be moved.
  capi_from_bindir = capi_install_dir
  if not import('fs').is_absolute(capi_install_dir)
    foreach _ : get_option('bindir').split('/')
      capi_from_bindir = '..' / capi_from_bindir
    endforeach
  endif
  tool_args += '-DSLAB5_CAPI_FROM_BINDIR="@0@"'.format(capi_from_bindir)
endif

slab5_tool = executable('slab5', tool_sources, can_write ? tool_editing_sources : [],
  cpp_args: tool_args,
  dependencies: tool_dependencies,
  install: true)

if not meson.is_cross_build()
  # The file's name: where it is installed, and the command that prints it.
  generated = {
    'slab5.1': [get_option('mandir') / 'man1', ['manual']],
    'slab5.bash': [get_option('datadir') / 'bash-completion/completions', ['completions', 'bash']],
    '_slab5': [get_option('datadir') / 'zsh/site-functions', ['completions', 'zsh']],
  }
  foreach name, recipe : generated
    custom_target(name, output: name, command: [slab5_tool, recipe[1]], capture: true, install: true,
      install_dir: recipe[0])
  endforeach
endif

# For those who fuzz other parsers.
if can_write and get_option('b_staticpic') and not meson.is_cross_build()
  shared_module('afl_mutator', 'afl_mutator.cpp', name_prefix: '', cpp_args: warning_args, dependencies: slab5_dep,
    install: true, install_dir: get_option('libdir') / 'slab5')
  install_subdir('../testdata/structures', install_dir: get_option('datadir') / 'slab5/seeds', strip_directory: true,
    exclude_files: 'make_files.py', exclude_directories: 'sets')
endif
