# The CMake package of an installation. It names the libraries by their rows in the table, so it needs no pkg-config.
is_static = library_kind == 'static'
links = {'lib': []}
package_rows = []
foreach name, library : found
  row = rows.get(name, {})
  directory = row.get('for', 'lib')
  if not library.found() or (directory == 'lib' and not is_static)
    continue
  endif
  fields = [name]
  foreach key, value : row
    fields += key + '=' + value
  endforeach
  if library.type_name() == 'pkgconfig' and not meson.is_cross_build()
    fields += 'directory=' + library.get_variable('libdir', default_value: '')
  endif
  package_rows += ' '.join(fields)
  needed = links.get(directory, ['slab5::slab5']) + row.get('cmake', 'slab5::dependency::' + name)
  links += {directory: needed}
endforeach

imports = []
foreach directory, needed : links
  file = 'libslab5-' + directory + '.a'
  if directory == 'lib'
    file = is_static or not has['windows'] ? fs.name(slab5_library.full_path()) : 'libslab5.dll.a'
  endif
  imports += '_slab5_import(slab5::@0@ @1@ "@2@")'.format(directory == 'lib' ? 'slab5' : directory, file, ';'.join(needed))
endforeach

# A path from the libraries' directory, so that an installation can be moved.
headers = get_option('prefix') / get_option('includedir')
if not fs.is_absolute(get_option('libdir'))
  headers = get_option('includedir')
  foreach _ : get_option('libdir').split('/')
    headers = '..' / headers
  endforeach
endif

package_directory = get_option('libdir') / 'cmake/slab5'
foreach name : ['slab5Config.cmake', 'slab5ConfigVersion.cmake', 'slab5Targets.cmake']
  configure_file(input: name + '.in', output: name, install_dir: package_directory, configuration: {
    'version': meson.project_version(),
    'dependencies': '\n'.join(package_rows),
    'headers': headers,
    'imports': '\n'.join(imports),
  })
endforeach
install_data('slab5Dependencies.cmake', install_dir: package_directory)
