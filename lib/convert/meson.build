lib_sources += files(
  'compound_conversion.cpp',
  'converter.cpp',
  'copy_conversion.cpp',
  'elements.cpp',
  'enumeration_conversion.cpp',
  'exact_number.cpp',
  'number_conversion.cpp',
  'number_kernels.cpp',
  'reference_conversion.cpp',
  'sequence_conversion.cpp',
  'stored_parts.cpp',
  'string_conversion.cpp',
)
lib_editing_sources += files('storing.cpp')
lib_sources += files('staging.cpp')
