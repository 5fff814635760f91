"""<slab5/netcdf.hpp> against netCDF's tools, netCDF4-python and xarray, as Debian has them."""

import os

from support import OLD, InteropTest, example, helper, run, slab5

MAKE_FILE = """
    import netCDF4
    with netCDF4.Dataset("theirs.nc", "w") as file:
        file.createDimension("time", None)
        file.createDimension("x", 3)
        packed = file.createVariable("packed", "i2", ("time", "x"), fill_value=-9, zlib=True)
        packed.scale_factor, packed.add_offset = 0.25, 100.0
        packed[:] = np.ma.masked_equal([[100.5, 0, 99], [101, 102, 0], [0, 0, 90]], 0)
        file.createVariable("short", "f4", ("time",))[0] = 1.5
        for kind in ("i2", "u2", "i4", "u4", "i8", "u8", "f8"):
            file.createVariable("unwritten_" + kind, kind, ("x",))[1] = 7
        unsigned = file.createVariable("unsigned", "i1", ("x",), fill_value=-1)
        unsigned._Unsigned = "true"
        unsigned.set_auto_maskandscale(False)
        unsigned[:] = [-2, -1, 3]
        marked = file.createVariable("marked", "f4", ("x",))
        marked.missing_value = np.float32(1e20)
        marked[:] = [1, 1e20, 3]
        file.createVariable("scalar", "f8")[...] = 2.5
        file.createVariable("x", "f4", ("x",))[:] = [5, 6, 7]
        file.createGroup("inner").createDimension("deep", 9)
    """


class Netcdf(InteropTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.directory)

    def test_the_example(self):
        run(example("netcdf"))
        slab5("check", "climate.nc")
        self.assertIn("double time_bounds(time, bounds) ;", run("ncdump", "climate.nc"))
        run("nccopy", "-k", "classic", "climate.nc", "classic.nc")
        OLD.python("""
            import netCDF4, xarray
            for name in ("climate.nc", "classic.nc"):
                with xarray.open_dataset(name) as data:
                    assert dict(data.sizes) == {"time": 2, "bounds": 2, "station": 3} and list(data.coords) == ["time"]
                    assert data.time[1] == np.datetime64("2024-01-02T12") and data.Conventions == "CF-1.8"
                    assert data.time_bounds[1, 1] == np.datetime64("2024-01-03")
                    assert np.allclose(data.air, [[274.65, np.nan, 271.15]] * 2, equal_nan=True)
                    assert data.station_name[1].item().decode() == "Tromsø"
            with netCDF4.Dataset("climate.nc", "a") as file:
                file["air"][2] = [280, 281, 282]
                file.createVariable("wind", "f4", ("time", "station"))
                assert file["time"][:].tolist() == [0.5, 1.5, None]
            """)

    def test_reading_gives_what_netcdf4_python_does(self):
        OLD.python(MAKE_FILE)
        expected = OLD.python("""
            import netCDF4
            for name, variable in netCDF4.Dataset("theirs.nc").variables.items():
                print(name, *(f"{dimension.name}={dimension.size}" for dimension in variable.get_dims()))
                print(*(f"{value:.17g} " for value in np.ma.filled(variable[...].astype("f8"), np.nan).flat), sep="")
            """)
        self.assertIn("100.5 nan 99 ", expected)
        self.assertEqual(run(helper("netcdf_peer"), "read", "theirs.nc"), expected)

    def test_editing_a_file_of_netcdf(self):
        OLD.python(MAKE_FILE)
        run(helper("netcdf_peer"), "edit", "theirs.nc")
        slab5("check", "theirs.nc")
        run("ncdump", "theirs.nc")
        OLD.python("""
            import netCDF4
            with netCDF4.Dataset("theirs.nc", "a") as file:
                sizes = {name: dimension.size for name, dimension in file.dimensions.items()}
                assert sizes == {"time": 3, "x": 3, "site": 2, "depth": 4}, sizes
                assert file["inner"].dimensions["deep"].size == 9
                assert file["time"][:].tolist() == [10, 20, None] and file["packed"].dimensions == ("time", "x")
                assert file["site"].dimensions == ("site", "x")
                assert netCDF4.chartostring(file["site"][:]).tolist() == ["ab", "cde"]
                assert file["depth"].dimensions == ("x",) and file["depth"][:].tolist() == [1, 2, 3]
                words = file["added/words"]
                assert words.dimensions == ("step", "site") and words[:].tolist() == [["é", "b"]]
                assert (words.empty, words.list, words.range.tolist()) == ("", ["p", "q"], [1.5, 2.5])
                assert words._FillValue == "none"
                file["added"].createVariable("more", "i4", ("step", "time"))
            """)
