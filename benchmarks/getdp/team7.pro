// TEAM problem 7 in edge elements of first or second order, with B . n = 0 on the outer box.
//   gmsh -3 team7.geo [-setnumber coarseness 1]
//   getdp team7.pro -solve Both [-setnumber order 2]
// Writes team7.csv. The plate needs no scalar potential, and a conductivity of 1 S/m gauges the air.
DefineConstant[
  order = 2,
  solver = "-ksp_type preonly -pc_type lu -pc_factor_mat_solver_type mumps -petsc_prealloc 200"
];
frequencies() = {50, 200};

Group {
  Plate = Region[1]; Coil = Region[2]; Air = Region[3]; Outer = Region[4];
  Insulators = Region[{Coil, Air}]; Domain = Region[{Plate, Insulators}];
}

Function {
  nu[] = 1 / (4e-7 * Pi);
  sigma[Plate] = 3.526e7; sigma[Insulators] = 1;
  // From the nearest point of the square through the centres of the corners.
  dx[] = X[] - Min[Max[X[], 0.144], 0.244];
  dy[] = Y[] - Min[Max[Y[], 0.05], 0.15];
  js[] = 2742 / (0.025 * 0.1) * Unit[Vector[-dy[], dx[], 0]];
}

Jacobian { { Name Vol; Case { { Region All; Jacobian Vol; } } } }
Integration {
  { Name Gauss; Case { { Type Gauss; Case { { GeoElement Tetrahedron; NumberOfPoints (order == 2 ? 15 : 4); } } } } }
  { Name Curls; Case { { Type Gauss; Case { { GeoElement Tetrahedron; NumberOfPoints (order == 2 ? 4 : 1); } } } } }
}
Constraint { { Name Wall; Case { { Region Outer; Value 0; } } } }

FunctionSpace {
  { Name Edges; Type Form1;
    BasisFunction {
      { Name e; NameOfCoef ae; Function BF_Edge; Support Domain; Entity EdgesOf[All]; }
      If (order == 2)
        { Name fa; NameOfCoef afa; Function BF_Edge_3F_a; Support Domain; Entity FacetsOf[All, Not Outer]; }
        { Name fb; NameOfCoef afb; Function BF_Edge_3F_b; Support Domain; Entity FacetsOf[All, Not Outer]; }
        { Name g; NameOfCoef ag; Function BF_Edge_2E; Support Plate; Entity EdgesOf[All]; }
      EndIf
    }
    Constraint { { NameOfCoef ae; EntityType EdgesOf; NameOfConstraint Wall; } }
  }
}

Formulation {
  { Name A; Type FemEquation;
    Quantity { { Name a; Type Local; NameOfSpace Edges; } }
    Equation {
      Integral { [nu[] * Dof{d a}, {d a}]; In Domain; Jacobian Vol; Integration Curls; }
      Integral { DtDof[sigma[] * Dof{a}, {a}]; In Plate; Jacobian Vol; Integration Gauss; }
      Integral { DtDof[sigma[] * Dof{a}, {a}]; In Insulators; Jacobian Vol; Integration Curls; }
      Integral { [-js[], {a}]; In Coil; Jacobian Vol; Integration Curls; }
    }
  }
}

Resolution {
  { Name Both; System { { Name S; NameOfFormulation A; Type ComplexValue; Frequency 50; } }
    Operation {
      SetGlobalSolverOptions[Str[solver]];
      DeleteFile["team7.csv"];
      Print["Bz_re_T,Bz_im_T", File "team7.csv"];
      For f In {0 : #frequencies() - 1}
        SetFrequency[S, frequencies(f)];
        Generate[S]; Solve[S]; PostOperation[Line];
        For k In {0 : 16}
          Print[{Re[CompZ[$b~{k}]], Im[CompZ[$b~{k}]]}, Format "%.6e,%.6e", File "team7.csv"];
        EndFor
      EndFor
    }
  }
}

PostProcessing {
  { Name Fields; NameOfFormulation A; Quantity { { Name b; Value { Term { [{d a}]; In Domain; Jacobian Vol; } } } } }
}

PostOperation {
  { Name Line; NameOfPostProcessing Fields; LastTimeStepOnly 1;
    Operation {
      For k In {0 : 16}
        Print[b, OnPoint {0.018 * k, 0.072, 0.034}, Format Table, File "", StoreInVariable $b~{k}];
      EndFor
    }
  }
}
