/* usage: matio write|extend|read FILE   A MATLAB 7.3 file with a matrix that grows, and a structure with cells. */
#include <assert.h>
#include <matio.h>
#include <string.h>

enum { kRows = 30, kColumns = 20, kHalf = kRows * kColumns };
static double numbers[2 * kHalf];
static char text[] = "a name";

static void append_half(mat_t* file, double* half) {
  size_t shape[] = {kRows, kColumns};
  matvar_t* matrix = Mat_VarCreate("matrix", MAT_C_DOUBLE, MAT_T_DOUBLE, 2, shape, half, 0);
  assert(Mat_VarWriteAppend(file, matrix, MAT_COMPRESSION_ZLIB, 2) == 0);
}

static void write_record(mat_t* file) {
  size_t one[] = {1, 1}, pair[] = {1, 2}, letters[] = {1, sizeof text - 1};
  const char* fields[] = {"cells", NULL};
  mat_complex_split_t parts = {numbers, numbers + 2};
  matvar_t* cells = Mat_VarCreate(NULL, MAT_C_CELL, MAT_T_CELL, 2, pair, NULL, 0);
  Mat_VarSetCell(cells, 0, Mat_VarCreate(NULL, MAT_C_CHAR, MAT_T_UINT8, 2, letters, text, 0));
  Mat_VarSetCell(cells, 1, Mat_VarCreate(NULL, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, pair, &parts, MAT_F_COMPLEX));
  matvar_t* record = Mat_VarCreateStruct2("record", 2, one, fields);
  Mat_VarSetStructFieldByName(record, "cells", 0, cells);
  assert(Mat_VarWrite(file, record, MAT_COMPRESSION_NONE) == 0);
}

static void read_file(mat_t* file) {
  matvar_t* matrix = Mat_VarRead(file, "matrix");
  assert(matrix->dims[0] == kRows && matrix->dims[1] == 2 * kColumns);
  assert(memcmp(matrix->data, numbers, sizeof numbers) == 0);
  int start[] = {1, 19}, stride[] = {2, 1}, edge[] = {2, 2};
  double slab[4];
  assert(Mat_VarReadData(file, matrix, slab, start, stride, edge) == 0);
  assert(slab[0] == numbers[19 * kRows + 1] && slab[3] == numbers[20 * kRows + 3]);

  matvar_t* cells = Mat_VarGetStructFieldByName(Mat_VarRead(file, "record"), "cells", 0);
  const matvar_t* name = Mat_VarGetCell(cells, 0);
  assert(name->dims[1] == sizeof text - 1 && *(const char*)name->data == text[0]);
  const mat_complex_split_t* parts = Mat_VarGetCell(cells, 1)->data;
  assert(((double*)parts->Re)[1] == numbers[1] && ((double*)parts->Im)[1] == numbers[3]);
}

int main(int count, char** words) {
  assert(count == 3);
  for (int i = 0; i < 2 * kHalf; ++i) numbers[i] = i / 8.0;
  const int writes = strcmp(words[1], "write") == 0, reads = strcmp(words[1], "read") == 0;
  mat_t* file =
      writes ? Mat_CreateVer(words[2], NULL, MAT_FT_MAT73) : Mat_Open(words[2], reads ? MAT_ACC_RDONLY : MAT_ACC_RDWR);
  assert(file != NULL);
  if (writes) write_record(file);
  if (reads) {
    read_file(file);
  } else {
    append_half(file, writes ? numbers : numbers + kHalf);
  }
  return Mat_Close(file);
}
