// Transient eddy currents in two rails and an armature, driven by a total current.
//   gmsh -3 rail.geo [-setnumber density 1]
//   getdp rail.pro -solve Pulse [-setnumber sigma_rail 5.3e7 ...]
// Writes probes.csv, to be compared with tests/data/rail/probes.csv.
DefineConstant[
  sigma_rail = 5.3e7, sigma_armature = 2.4e7, // S/m
  current_scale = 1,
  substeps = 1, // Crank-Nicolson steps per 0.04 ms output interval
  output = "probes.csv",
  solver = "-ksp_type preonly -pc_type cholesky -pc_factor_mat_solver_type mumps -petsc_prealloc 40"
];
Include "pulse.pro";

names() = Str["bore", "throat", "armature", "rail", "rail_mid", "ahead", "above", "outside"];
px() = {40, 70, 73, 40, 40, 85, 40, 40}; // mm
py() = { 0,  0,  0, 10, 12,  0,  4, 25};
pz() = { 0,  0,  0,  0,  0,  0, 14,  5};

Group {
  Rail = Region[1]; Armature = Region[2]; Air = Region[3];
  Terminal = Region[11]; Wall = Region[{11, 12}];
  Metal = Region[{Rail, Armature}]; Domain = Region[{Metal, Air}];
}

Function {
  nu = 1 / (4e-7 * Pi);
  sigma[Rail] = sigma_rail; sigma[Armature] = sigma_armature;
  current[] = current_scale * InterpolationLinear[$Time]{pulse()};
}

Jacobian { { Name Vol; Case { { Region All; Jacobian Vol; } } } }
Integration { { Name Gauss; Case { { Type Gauss; Case { { GeoElement Hexahedron; NumberOfPoints 6; } } } } } }

Constraint {
  { Name NoFlux; Case { { Region Wall; Value 0; } } }
  { Name Gauge; Case { { Region Air; SubRegion Region[{Wall, Metal}]; Value 0; } } }
  { Name Current; Case { { Region Terminal; Value -0.5; } } } // per ampere; half flows in z > 0
}

FunctionSpace {
  // Tree-cotree gauge in air. In the metal, a absorbs all of grad v but the terminal's part.
  { Name A; Type Form1;
    BasisFunction {
      { Name sa; NameOfCoef aa; Function BF_Edge; Support Domain; Entity EdgesOf[Air, Not Metal]; }
      { Name sm; NameOfCoef am; Function BF_Edge; Support Domain; Entity EdgesOf[Metal]; }
    }
    Constraint {
      { NameOfCoef aa; EntityType EdgesOf; NameOfConstraint NoFlux; }
      { NameOfCoef am; EntityType EdgesOf; NameOfConstraint NoFlux; }
      { NameOfCoef aa; EntityType EdgesOfTreeIn; EntitySubType StartingOn; NameOfConstraint Gauge; }
    }
  }
  // v is the time integral of the electric potential, which makes the matrix positive definite.
  { Name V; Type Form0;
    BasisFunction { { Name st; NameOfCoef vt; Function BF_GroupOfNodes; Support Metal; Entity GroupsOfNodesOf[Terminal]; } }
    GlobalQuantity { { Name U; Type AliasOf; NameOfCoef vt; } { Name I; Type AssociatedWith; NameOfCoef vt; } }
    Constraint { { NameOfCoef I; EntityType GroupsOfNodesOf; NameOfConstraint Current; } }
  }
}

Formulation {
  { Name AV; Type FemEquation;
    Quantity {
      { Name a; Type Local; NameOfSpace A; } { Name v; Type Local; NameOfSpace V; }
      { Name U; Type Global; NameOfSpace V[U]; } { Name I; Type Global; NameOfSpace V[I]; }
    }
    Equation {
      Integral { [nu * Dof{d a}, {d a}]; In Domain; Jacobian Vol; Integration Gauss; }
      Integral { DtDof[sigma[] * Dof{a}, {a}]; In Metal; Jacobian Vol; Integration Gauss; }
      Integral { DtDof[sigma[] * Dof{d v}, {a}]; In Metal; Jacobian Vol; Integration Gauss; }
      Integral { DtDof[sigma[] * Dof{a}, {d v}]; In Metal; Jacobian Vol; Integration Gauss; }
      Integral { DtDof[sigma[] * Dof{d v}, {d v}]; In Metal; Jacobian Vol; Integration Gauss; }
      GlobalTerm { [Dof{I}, {U}]; In Terminal; }
    }
  }
}

Resolution {
  { Name Pulse; System { { Name S; NameOfFormulation AV; } }
    Operation {
      SetGlobalSolverOptions[Str[solver]];
      DeleteFile[Str[output]];
      Print["probe,time_s,Bx_T,By_T,Bz_T", File Str[output]];
      InitSolution[S];
      GenerateSeparate[S]; // assembled once, factorised once
      TimeLoopTheta[0, 2e-3 - 1e-9, 4e-5 / substeps, 0.5] {
        Update[S, current[]];
        Test[$TimeStep == 1] { Solve[S]; } { SolveAgain[S]; }
        Test[$TimeStep % substeps == 0] {
          PostOperation[Probes];
          For k In {0 : #px() - 1} // Bx and By are odd in z
            Print[{$Time, (pz(k) > 0) * CompX[$b~{k}], (pz(k) > 0) * CompY[$b~{k}], CompZ[$b~{k}]},
                  Format StrCat[names(k), ",%.5f,%.6e,%.6e,%.6e"], File Str[output]];
          EndFor
        }
      }
    }
  }
}

PostProcessing {
  { Name Fields; NameOfFormulation AV; Quantity { { Name b; Value { Term { [{d a}]; In Domain; Jacobian Vol; } } } } }
}

PostOperation {
  { Name Probes; NameOfPostProcessing Fields; LastTimeStepOnly 1;
    Operation {
      For k In {0 : #px() - 1}
        Print[b, OnPoint {1e-3 * px(k), 1e-3 * py(k), 1e-3 * pz(k)}, Format Table, File "", StoreInVariable $b~{k}];
      EndFor
    }
  }
}
