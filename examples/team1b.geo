// TEAM problem 1b, the FELIX short cylinder: one octant, in mm. Make the mesh with:
//   gmsh -3 team1b.geo
SetFactory("OpenCASCADE");
Cylinder(1) = {0, 0, 0, 0, 0, 100, 69.85, Pi / 2};
Cylinder(2) = {0, 0, 0, 0, 0, 100, 57.15, Pi / 2};
BooleanDifference(3) = {Volume{1}; Delete;}{Volume{2}; Delete;};
Box(4) = {0, 0, 0, 120, 120, 150};
BooleanFragments{Volume{3, 4}; Delete;}{}

e = 0.01;
tube() = Volume In BoundingBox{-1, -1, -1, 71, 71, 101};
air() = Volume{:};
air() -= tube();
Physical Volume("tube") = {tube()};
Physical Volume("air") = {air()};
Physical Surface("along") = {Surface In BoundingBox{-e, -1, -1, e, 200, 200}, Surface In BoundingBox{-1, -1, -e, 200, 200, e}};
Physical Surface("across") = {Surface In BoundingBox{-1, -e, -1, 200, e, 200}};

MeshSize{PointsOf{Volume{:};}} = 50;
MeshSize{PointsOf{Volume{tube()};}} = 18;
Mesh.ElementOrder = 2;
