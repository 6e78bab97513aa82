from xml.etree import ElementTree

import numpy as np
from program import ROOT, ProgramTest, last_three_columns
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLRectilinearGridReader


class FieldsInVtk(ProgramTest):
    def test_vtk_finds_the_reference_field_and_the_regions_in_their_places(self):
        self.fluxloop("solve", "rail", "output={paraview: true, every: 25}")
        frames = ElementTree.parse(self.out / "fields.pvd").findall(".//DataSet")
        self.assertEqual([float(frame.get("timestep")) for frame in frames], [1e-3, 2e-3])
        reader = vtkXMLRectilinearGridReader()
        reader.SetFileName(str(self.out / frames[0].get("file")))
        reader.Update()
        grid = reader.GetOutput()

        def value(name, point):
            index = [0, 0, 0]
            self.assertTrue(grid.ComputeStructuredCoordinates(point, index, [0.0] * 3))
            return vtk_to_numpy(grid.GetCellData().GetArray(name))[grid.ComputeCellId(index)]

        bore = last_three_columns(ROOT / "tests/data/rail/probes.csv")[24]
        np.testing.assert_allclose(value("B_T", [0.04, 0, 0])[2], bore[2], rtol=0.03)
        self.assertEqual(value("region", [0.075, -0.002, -0.008]), 2)
        self.assertGreater(value("J_A_per_m2", [0.03, 0.012, 0.004])[0], 0)
        self.assertLess(value("J_A_per_m2", [0.03, -0.012, 0.004])[0], 0)
