// Two bars along x under a floating plate, in a box of air that they cross.
SetFactory("OpenCASCADE");
Box(1) = {0, 5, -5, 40, 10, 10};
Box(2) = {0, -15, -5, 40, 10, 10};
Box(3) = {10, -15, 10, 20, 30, 3};
Box(4) = {0, -60, -60, 40, 120, 120};
BooleanFragments{Volume{:}; Delete;}{}
Physical Volume("go") = {1};
Physical Volume("back") = {2};
Physical Volume("shield") = {3};
Physical Volume("air") = {4};
Physical Surface("in") = Surface In BoundingBox{-1, 4, -6, 1, 16, 6};
Physical Surface("out") = Surface In BoundingBox{-1, -16, -6, 1, -4, 6};
MeshSize{PointsOf{Volume{:};}} = 50;
MeshSize{PointsOf{Volume{1, 2, 3};}} = 10;
