// A round coil with radii of 20 and 30 mm and a height of 20 mm, and a ball of radius 4 mm on its
// axis at z = 25 mm. With `quarter` only x, y >= 0 is meshed, and with `turn` < 1 the coil is open.
SetFactory("OpenCASCADE");
DefineConstant[ quarter = 1, turn = 1, lift = 0 ];
Cylinder(1) = {0, 0, -10, 0, 0, 20, 30, 2 * Pi * turn};
Cylinder(2) = {0, 0, -10, 0, 0, 20, 20};
BooleanDifference(3) = {Volume{1}; Delete;}{Volume{2}; Delete;};
Sphere(4) = {0, 0, 25, 4};
Box(5) = {-45 * (1 - quarter), -45 * (1 - quarter), -25, 90 - 45 * quarter, 90 - 45 * quarter, 70};
BooleanIntersection{Volume{3, 4}; Delete;}{Volume{5};}
BooleanFragments{Volume{:}; Delete;}{}
coil() = Volume In BoundingBox{-31, -31, -11, 31, 31, 11};
ball() = Volume In BoundingBox{-5, -5, 20, 5, 5, 30};
air() = Volume{:};
air() -= {coil(), ball()};
Physical Volume("coil") = {coil()};
Physical Volume("ball") = {ball()};
Physical Volume("air") = {air()};
e = 0.01;
Physical Surface("sides") = {Surface In BoundingBox{-e, -50, -50, e, 50, 50}, Surface In BoundingBox{-50, -e, -50, 50, e, 50}};
MeshSize{PointsOf{Volume{:};}} = 20;
MeshSize{PointsOf{Volume{coil()};}} = 9;
MeshSize{PointsOf{Volume{ball()};}} = 3;
Mesh.ElementOrder = 2;
If (lift)  // so that the air's floor lies on z = 0
  Translate {0, 0, 25} {Volume{:};}
  Physical Surface("floor") = {Surface In BoundingBox{-50, -50, -e, 50, 50, e}};
  Mesh.MeshSizeMax = 10;
EndIf
