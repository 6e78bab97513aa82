// An ellipsoid of radii (length, 1, 1), as a shell or a solid, with or without a ball of air.
SetFactory("OpenCASCADE");
DefineConstant[ length = 1, solid = 0, air = 2, size = 0.3 ];
Sphere(1) = {0, 0, 0, 1};
If (length != 1)
  Rotate{{0, 1, 0}, {0, 0, 0}, Pi / 2}{ Volume{1}; }
  Dilate{{0, 0, 0}, {length, 1, 1}}{ Volume{1}; }
EndIf
If (air > 0)
  Sphere(2) = {0, 0, 0, air * length};
  BooleanFragments{ Volume{1, 2}; Delete; }{}
  Physical Surface("far") = Abs(CombinedBoundary{ Volume{:}; });
EndIf
If (solid)
  Physical Volume("steel") = {1};
Else
  Physical Surface("steel") = Abs(Boundary{ Volume{1}; });
EndIf
If (air > 0)
  Physical Volume("air") = {solid + 1 : 2};
EndIf
Field[1] = MathEval;
Field[1].F = Sprintf("%g + 0.35 * Abs(Sqrt((x / %g)^2 + y^2 + z^2) - 1)", size, length);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFromCurvature = 16;
