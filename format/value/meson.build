format_sources += files(
  'error.cpp',
  'selection.cpp',
  'selection_algebra.cpp',
  'shape.cpp',
  'structure.cpp',
)
format_sources += files(
  'datatype.cpp',
  'datatype_builders.cpp',
  'datatype_ddl.cpp',
  'datatype_text.cpp',
  'number_bits.cpp',
  'type_rules.cpp',
)
