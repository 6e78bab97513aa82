// A ball of radius 10 mm in air: 0 a box, 1 a ball, 2 a box with a corner cut away.
SetFactory("OpenCASCADE");
DefineConstant[ air = 0, size = 4, octant = 0, radius = 10 ];
Sphere(1) = {0, 0, 0, radius};
If (air == 1)
  Sphere(2) = {0, 0, 0, 18};
Else
  Box(2) = {-18, -18, -18, 36, 36, 36};
EndIf
If (air == 2)
  Box(3) = {9, 9, -20, 20, 20, 40};
  BooleanDifference{Volume{2}; Delete;}{Volume{3}; Delete;}
EndIf
If (octant != 0)
  Box(4) = {0, 0, 0, 30 * octant, 30, 30};
  BooleanIntersection{Volume{1}; Delete;}{Volume{4};}
  BooleanIntersection{Volume{2}; Delete;}{Volume{4}; Delete;}
EndIf
BooleanFragments{Volume{:}; Delete;}{}
ball() = Volume In BoundingBox{-11, -11, -11, 11, 11, 11};
rest() = Volume{:};
rest() -= ball();
Physical Volume("ball") = {ball()};
Physical Volume("air") = {rest()};
Physical Surface("skin") = {Boundary{Volume{ball()};}};
e = 0.01;
Physical Surface("sides") = {Surface In BoundingBox{-e, -40, -40, e, 40, 40}, Surface In BoundingBox{-40, -e, -40, 40, e, 40}};
Physical Surface("middle") = {Surface In BoundingBox{-40, -40, -e, 40, 40, e}};
Field[1] = MathEval;
Field[1].F = Sprintf("%g * (1 + 0.2 * Max(Sqrt(x^2 + y^2 + z^2) - 10, 0))", size);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.ElementOrder = 2;
