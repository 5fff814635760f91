lib_sources += files(
  'checker.cpp',
  'inspector.cpp',
  'missing_files.cpp',
  'mutator.cpp',
  'share_counts.cpp',
  'survey.cpp',
)
