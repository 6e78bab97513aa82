// The reference rail in tetrahedra, in mm: the quarter y, z >= 0.
SetFactory("OpenCASCADE");
DefineConstant[ size = 2.5 ];
Box(1) = {0, 9, 0, 150, 6, 9};
Box(2) = {72, 0, 0, 7, 9, 9};
Box(3) = {60, 6, 0, 12, 3, 9};
Box(4) = {0, 0, 0, 250, 100, 100};
BooleanFragments{Volume{:}; Delete;}{}
e = 0.01;
rail() = Volume In BoundingBox{-e, 9 - e, -e, 151, 16, 10};
armature() = Volume In BoundingBox{59, -e, -e, 80, 9 + e, 10};
air() = Volume{:};
air() -= {rail(), armature()};
Physical Volume("rail") = {rail()};
Physical Volume("armature") = {armature()};
Physical Volume("air") = {air()};
Physical Surface("breech") = {Surface In BoundingBox{-e, 9 - e, -e, e, 16, 10}};
Physical Surface("between") = {Surface In BoundingBox{-e, -e, -e, 251, e, 101}};
Physical Surface("middle") = {Surface In BoundingBox{-e, -e, -e, 251, 101, e}};
Field[1] = MathEval;
Field[1].F = Sprintf("%g + 0.5 * Sqrt(0.2 * Max(x - 82, 0)^2 + Max(y - 15, 0)^2 + Max(z - 9, 0)^2)", size);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
