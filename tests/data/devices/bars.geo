// Two bars of 4 x 4 mm along x, in a box of air 40 mm long. The second one ends at `length`.
SetFactory("OpenCASCADE");
DefineConstant[ length = 40, round = 0 ];
Box(1) = {0, -8, -2, 40, 4, 4};
Box(2) = {0, 4, -2, length, 4, 4};
If (round)
  Cylinder(3) = {0, 0, 0, 40, 0, 0, 20};
Else
  Box(3) = {0, -20, -20, 40, 40, 40};
EndIf
BooleanFragments{Volume{:}; Delete;}{}
left() = Volume In BoundingBox{-1, -9, -3, 41, -3, 3};
right() = Volume In BoundingBox{-1, 3, -3, 41, 9, 3};
air() = Volume{:};
air() -= {left(), right()};
Physical Volume("left") = {left()};
Physical Volume("right") = {right()};
Physical Volume("air") = {air()};
Physical Surface("a") = {Surface In BoundingBox{-1, -9, -3, 1, -3, 3}};
Physical Surface("a_end") = {Surface In BoundingBox{39, -9, -3, 41, -3, 3}};
Physical Surface("b") = {Surface In BoundingBox{-1, 3, -3, 1, 9, 3}};
Physical Surface("b_end") = {Surface In BoundingBox{length - 1, 3, -3, length + 1, 9, 3}};
MeshSize{PointsOf{Volume{:};}} = 16;
MeshSize{PointsOf{Volume{left(), right()};}} = 5;
