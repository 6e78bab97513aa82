// TEAM problem 7 for team7.pro. Lengths here are in mm; the mesh is written in m.
SetFactory("OpenCASCADE");
// These are the quickest of those tried on which GetDP meets the four targets of accuracy.
DefineConstant[ coarseness = 1, line = 6, plate_size = 24, growth = 0.7, reach = 500 ];

Box(1) = {0, 0, 0, 294, 294, 19};
Box(2) = {18, 18, 0, 108, 108, 19};
BooleanDifference(3) = {Volume{1}; Delete;}{Volume{2}; Delete;};
Rectangle(101) = {94, 0, 49, 200, 200, 50};
Rectangle(102) = {119, 25, 49, 150, 150, 25};
BooleanDifference(103) = {Surface{101}; Delete;}{Surface{102}; Delete;};
coil() = Extrude {0, 0, 100} {Surface{103};};
Box(10) = {147 - reach, 147 - reach, 75 - reach, 2 * reach, 2 * reach, 2 * reach};
BooleanFragments{Volume{3, coil(1), 10}; Delete;}{}
plate() = Volume In BoundingBox{-1, -1, -1, 295, 295, 20};
coil() = Volume In BoundingBox{93, -1, 48, 295, 201, 150};
air() = Volume{:};
air() -= {plate(), coil()};
Physical Volume(1) = {plate()};
Physical Volume(2) = {coil()};
Physical Volume(3) = {air()};
Physical Surface(4) = {CombinedBoundary{Volume{:};}};

Field[1] = MathEval;
Field[1].F = Sprintf("%g * Min(%g + %g * Sqrt((y - 72)^2 + (z - 30)^2 + Max(Abs(x - 147) - 147, 0)^2), %g + %g * Sqrt(Max(Abs(x - 147) - 147, 0)^2 + Max(Abs(y - 147) - 147, 0)^2 + Max(Abs(z - 10) - 10, 0)^2))", coarseness, line, growth, plate_size, growth);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFromCurvature = 12;
Mesh.ScalingFactor = 1e-3;
Mesh.MshFileVersion = 2.2;
