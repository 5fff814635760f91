settings = {
  'version': meson.project_version(),
  'max_rank': get_option('max_rank'),
  'favours_speed': favours_speed.to_int(),
}
foreach name, holds : has
  settings += {name: holds.to_int()}
endforeach
configure_file(input: 'config.hpp.in', output: 'config.hpp', configuration: settings,
  install_dir: get_option('includedir') / 'slab5')
