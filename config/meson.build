# Reads the tables that Meson shares with CMake and the amalgamation, and sets:
#   has               whether each condition holds
#   has_every_feature whether nothing of the format or the API is left out, as most tests assume
#   found             the dependency of each option that has one
#   lib_dependencies  those that libslab5 links
#   feature_args      a macro for each option
#   sources           for each directory with a sources.txt, the sources of this build
fs = import('fs')

rows = {}
foreach line : fs.read('dependencies.txt').split('\n')
  words = line.split('#')[0].split()
  row = {}
  foreach word : words
    if word.contains('=')
      row += {word.split('=')[0]: word.split('=')[1]}
    endif
  endforeach
  if words.length() > 0
    rows += {words[0]: row}
  endif
endforeach

platform = {
  'windows': host_machine.system() == 'windows',
  'bare_metal': host_machine.system() == 'none',
  'little_endian': host_machine.endian() == 'little',
}
has = platform
found = {}
lib_dependencies = []
directories = ['format', 'lib']
foreach declaration : fs.read('../meson_options.txt').split('# The library\'s options')[1].split('\noption(')
  quoted = declaration.split('\'')
  if not declaration.startswith('\'') or quoted[3] not in ['boolean', 'feature']
    continue
  endif
  name = quoted[1]
  row = rows.get(name, {})
  needs_met = true
  foreach need : row.get('needs', '').replace(',', ' ').split()
    needs_met = needs_met and has[need.strip('!')] != need.startswith('!')
  endforeach
  given_already = has.get(row.get('gives', ''), false)

  if quoted[3] == 'boolean'
    is_on = get_option(name) and needs_met
  else
    wanted = get_option(name).require(needs_met, error_message: 'it needs ' + row.get('needs', ''))
    library = dependency('', required: false)
    if given_already
      is_on = false
    elif 'package' in row
      library = dependency(row['package'], required: wanted, include_type: 'system',
        version: 'version' in row ? '>= ' + row['version'] : [],
        kwargs: 'language' in row ? {'language': row['language']} : {})
      is_on = library.found()
    elif 'library' in row
      library = cpp.find_library(row['library'], has_headers: row['header'], required: wanted)
      is_on = library.found()
    else
      is_on = wanted.allowed()
    endif
    found += {name: library}
    if 'for' in row
      directories += row['for']
    elif library.found()
      lib_dependencies += library
    endif
    summary(name, is_on, bool_yn: true, section: 'Features')
  endif
  has += {name: is_on}
  if 'gives' in row
    has += {row['gives']: is_on or given_already}
  endif
endforeach
threads_dep = found['threads']

# The logger profile turns off each feature that a build may leave out.
has_every_feature = not has['static_errors']
foreach line : fs.read('logger.ini').split('\n')
  has_every_feature = has_every_feature and (not line.endswith(' = false') or has[line.split()[0]])
endforeach

feature_args = []
foreach name, holds : has
  if name not in platform
    feature_args += '-DSLAB5_@0@=@1@'.format(name.to_upper(), holds.to_int())
  endif
endforeach

sources = {}
foreach directory : directories
  chosen = []
  foreach line : fs.read('..' / directory / 'sources.txt').split('\n')
    words = line.split('#')[0].split()
    is_built = words.length() > 0
    foreach condition : words
      if condition != words[0]
        is_built = has[condition.strip('!')] != condition.startswith('!') and is_built
      endif
    endforeach
    if is_built and words[0] not in chosen
      chosen += words[0]
    endif
  endforeach
  sources += {directory: chosen}
endforeach
