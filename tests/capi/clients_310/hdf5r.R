# usage: Rscript hdf5r.R write|extend|read FILE
library(hdf5r)
arguments <- commandArgs(trailingOnly = TRUE)

rows <- function(at) {
  data.frame(id = at, mass = at / 4, name = paste0("row ", at), even = at %% 2 == 0,
             kind = factor(c("a", "b", "c")[at %% 3 + 1], levels = c("a", "b", "c")))
}
counts <- matrix(0:5999 %% 1024L, nrow = 100)

write_file <- function(file) {
  tables <- file$create_group("tables")
  tables[["frame"]] <- rows(1:1000)
  frame <- tables[["frame"]]
  h5attr(frame, "units") <- c("", "kg")
  ten_bits <- h5types$H5T_NATIVE_USHORT$set_size(2)$set_precision(10)
  options <- H5P_DATASET_CREATE$new()$set_chunk(c(50, 20))$set_fill_value(ten_bits, 1)$set_nbit()
  shape <- H5S$new(dims = c(100, 40), maxdims = c(100, Inf))
  packed <- file$create_dataset("counts", space = shape, dtype = ten_bits, dataset_create_pl = options,
                                chunk_dims = NULL, gzip_level = NULL)
  packed[, ] <- counts[, 1:40]
  file[["links"]] <- file$create_reference("tables/frame")
}

extend_file <- function(file) {
  frame <- file[["tables/frame"]]
  frame[1001:2500] <- rows(1001:2500)
  packed <- file[["counts"]]
  packed[, 41:60] <- counts[, 41:60]
}

read_file <- function(file) {
  frame <- file[["tables/frame"]][]
  wanted <- rows(1:2500)
  for (column in names(wanted)) stopifnot(identical(as.character(frame[[column]]), as.character(wanted[[column]])))
  packed <- file[["counts"]]
  stopifnot(identical(packed[, ], counts), identical(packed[c(3, 70), 38:44], counts[c(3, 70), 38:44]),
            packed$get_storage_size() < 0.7 * 2 * length(counts),
            identical(h5attr(file[["tables/frame"]], "units"), c("", "kg")),
            identical(file[["links"]]$read()$dereference()[[1]]$get_obj_name(), "/tables/frame"),
            identical(file$ls(recursive = TRUE)$name, c("counts", "links", "tables", "tables/frame")))
}

file <- H5File$new(arguments[2], mode = switch(arguments[1], write = "w", extend = "r+", read = "r"))
switch(arguments[1], write = write_file, extend = extend_file, read = read_file)(file)
file$close_all()
