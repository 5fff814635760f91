# The slab5 command. It sees the public headers only.
json_dep = dependency('nlohmann_json', required: get_option('tool'))
if not json_dep.found()
  slab5_tool = disabler()
  subdir_done()
endif

tool_sources = files(
  'frame/command.cpp',
  'frame/json.cpp',
  'frame/output.cpp',
  'frame/progress.cpp',
  'main.cpp',
)

# These are left out with -Dwrite=false.
tool_editing_sources = files(
)

slab5_tool = executable('slab5', tool_sources, can_write ? tool_editing_sources : [],
  cpp_args: warning_args,
  dependencies: [slab5_dep, json_dep],
  install: true)
