# Programs for mpirun, which test_mpi.py and traffic.py start but for the last.
mpi_program = {'include_directories': internal_includes, 'cpp_args': test_args, 'override_options': quick_to_compile}
foreach name : ['model', 'endless_writer', 'traffic', 'plain_writes']
  executable(name, name + '.cpp', dependencies: slab5_mpi_dep, kwargs: mpi_program)
endforeach
executable('ranks_test', 'ranks_test.cpp', dependencies: [slab5_mpi_dep, gtest_dep], export_dynamic: true,
  kwargs: mpi_program)
