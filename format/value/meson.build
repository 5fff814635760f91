format_sources += files(
  'datatype.cpp',
  'datatype_builders.cpp',
  'datatype_ddl.cpp',
  'datatype_text.cpp',
  'error.cpp',
  'number_bits.cpp',
  'selection.cpp',
  'selection_algebra.cpp',
  'shape.cpp',
  'structure.cpp',
  'type_form.cpp',
  'type_rules.cpp',
)
