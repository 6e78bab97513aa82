// TEAM problem 4, the FELIX brick: one octant in hexahedra, in mm. Make the mesh with:
//   gmsh -3 team4.geo
Point(1) = {0, 0, 0};
a() = Extrude {44.45, 0, 0} {Point{1}; Layers{{1, 1}, {0.7, 1}};};
a() = Extrude {31.75, 0, 0} {Point{a(0)}; Layers{{1, 1, 1}, {0.25, 0.75, 1}};};
Extrude {50, 0, 0} {Point{a(0)}; Layers{{1, 1}, {0.3, 1}};}

e = 0.01;
Extrude {0, 19.05, 0} {Curve{:}; Layers{{1, 1}, {0.6, 1}}; Recombine;}
Extrude {0, 31.75, 0} {Curve{Curve In BoundingBox{-e, 19, -e, 200, 19.1, e}}; Layers{{1, 1, 1}, {0.25, 0.75, 1}}; Recombine;}
Extrude {0, 50, 0} {Curve{Curve In BoundingBox{-e, 50.7, -e, 200, 50.9, e}}; Layers{{1, 1}, {0.3, 1}}; Recombine;}

Extrude {0, 0, 25.4} {Surface{:}; Layers{{1, 1}, {0.7, 1}}; Recombine;}
Extrude {0, 0, 50} {Surface{Surface In BoundingBox{-e, -e, 25.3, 200, 200, 25.5}}; Layers{{1, 1}, {0.3, 1}}; Recombine;}

brick() = Volume In BoundingBox{-e, -e, -e, 76.3, 50.9, 25.5};
brick() -= Volume In BoundingBox{-e, -e, -e, 44.5, 19.1, 25.5};
air() = Volume{:};
air() -= brick();
Physical Volume("brick") = {brick()};
Physical Volume("air") = {air()};
Physical Surface("sides") = {Surface In BoundingBox{-e, -e, -e, e, 200, 200}, Surface In BoundingBox{-e, -e, -e, 200, e, 200}};
Physical Surface("middle") = {Surface In BoundingBox{-e, -e, -e, 200, 200, e}};
Physical Surface("wall") = {Surface In BoundingBox{44.4, -e, -e, 76.3, e, 25.5}};
