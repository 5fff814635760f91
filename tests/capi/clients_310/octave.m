% usage: octave-cli octave.m write|read FILE
[step, file] = argv(){:};

wanted.matrix = reshape(1:60, 3, 4, 5) / 7;
wanted.complex = [1+2i, 3-4i];
wanted.single = single(pi);
wanted.integers = int16([-3, 4; 5, 32767]);
wanted.flags = [true, false, true];
wanted.text = ["first"; "other"];
wanted.range = 1:3:20;
wanted.empty = zeros(0, 3);
wanted.sparse = sparse([1, 40], [2, 30], [1.5, -2]);
wanted.cells = {1, "two", {3, [4, 5]}};
wanted.record = struct("name", "x", "inner", struct("values", {1, 2}));

if strcmp(step, "write")
  save("-hdf5", file, "-struct", "wanted");
else
  assert(orderfields(load(file)), orderfields(wanted));
end
