// TEAM problem 7, in mm. Make the mesh with: gmsh -3 team7.geo
SetFactory("OpenCASCADE");
DefineConstant[ coarseness = 1 ];

// The plate has a thin layer of cells on top, for the skin depth.
Box(1) = {0, 0, 0, 294, 294, 13};
Box(2) = {0, 0, 13, 294, 294, 6};
Box(3) = {18, 18, 0, 108, 108, 19};
BooleanDifference{Volume{1, 2}; Delete;}{Volume{3}; Delete;}

Rectangle(101) = {94, 0, 49, 200, 200, 50};
Rectangle(102) = {119, 25, 49, 150, 150, 25};
BooleanDifference(103) = {Surface{101}; Delete;}{Surface{102}; Delete;};
Extrude {0, 0, 100} {Surface{103};}

// The space beyond the air is solved as free, so a little air is enough.
Box(10) = {-150, -150, -150, 594, 594, 449};
BooleanFragments{Volume{:}; Delete;}{}
plate() = Volume In BoundingBox{-1, -1, -1, 295, 295, 20};
coil() = Volume In BoundingBox{93, -1, 48, 295, 201, 150};
air() = Volume{:};
air() -= {plate(), coil()};
Physical Volume("plate") = {plate()};
Physical Volume("coil") = {coil()};
Physical Volume("air") = {air()};

// Fine around the measured line, and in the plate.
Field[1] = MathEval;
Field[1].F = Sprintf("%g * Min(12 + 0.7 * Sqrt((y - 72)^2 + (z - 30)^2 + Max(Abs(x - 147) - 147, 0)^2), 27 + 0.7 * Sqrt(Max(Abs(x - 147) - 147, 0)^2 + Max(Abs(y - 147) - 147, 0)^2 + Max(Abs(z - 10) - 10, 0)^2))", coarseness);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFromCurvature = 6;
Mesh.ElementOrder = 2;
