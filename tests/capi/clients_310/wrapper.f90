! usage: wrapper write|read FILE   libhdf5's own Fortran libraries, on top of whichever C library is loaded.
program wrapper
  use hdf5
  use h5lt
  use h5im
  implicit none
  character(len=4096) :: step, path
  character(len=8) :: units
  integer(hid_t) :: file, space, options, dataset
  integer(hsize_t) :: extent(2) = [6, 40]
  integer :: status, i, levels(2)
  real(8) :: wanted(6, 40), found(6, 40)

  call get_command_argument(1, step)
  call get_command_argument(2, path)
  wanted = reshape([(i / 4d0, i = 1, 240)], [6, 40])
  call h5open_f(status); call check()
  if (step == "write") then
    call h5fcreate_f(trim(path), H5F_ACC_TRUNC_F, file, status); call check()
    call h5screate_simple_f(2, extent, space, status); call check()
    call h5pcreate_f(H5P_DATASET_CREATE_F, options, status); call check()
    call h5pset_chunk_f(options, 2, [3_hsize_t, 16_hsize_t], status); call check()
    call h5pset_deflate_f(options, 4, status); call check()
    call h5dcreate_f(file, "field", H5T_NATIVE_DOUBLE, space, dataset, status, options); call check()
    call h5dwrite_f(dataset, H5T_NATIVE_DOUBLE, wanted, extent, status); call check()
    call h5ltset_attribute_string_f(file, "field", "units", "K", status); call check()
    call h5ltset_attribute_int_f(file, "field", "levels", [7, 9], 2_size_t, status); call check()
    call h5immake_image_8bit_f(file, "image", 2_hsize_t, 2_hsize_t, [0, 1, 1, 0], status); call check()
    call h5immake_palette_f(file, "palette", [2_hsize_t, 3_hsize_t], [(i, i = 1, 6)], status); call check()
    call h5imlink_palette_f(file, "image", "palette", status); call check()
  else
    call h5fopen_f(trim(path), H5F_ACC_RDONLY_F, file, status); call check()
    call h5dopen_f(file, "field", dataset, status); call check()
    call h5dread_f(dataset, H5T_NATIVE_DOUBLE, found, extent, status); call check()
    call h5ltget_attribute_string_f(file, "field", "units", units, status); call check()
    call h5ltget_attribute_int_f(file, "field", "levels", levels, status); call check()
    if (any(found /= wanted) .or. units /= "K" .or. any(levels /= [7, 9])) error stop "wrong values"
    block
      integer :: colours(6) = 0
      call h5imget_palette_f(file, "image", 0, colours, status); call check()
      if (any(colours /= [(i, i = 1, 6)])) error stop "wrong palette"
    end block
  end if
  call h5dclose_f(dataset, status); call check()
  call h5fclose_f(file, status); call check()
  call h5close_f(status); call check()

contains

  subroutine check()
    if (status < 0) error stop "a call has failed"
  end subroutine
end program
