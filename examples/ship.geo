// The plating of a small ship, in m: x to the bow, y to starboard, z down, and the deck at z = 0.
// fluxloop meshes the air itself. To make ship.msh:  gmsh -2 ship.geo
SetFactory("OpenCASCADE");
DefineConstant[ size = 1.3 ];

// The hull is lofted through sections of (x, half the beam, half the bottom's width, depth).
sections() = {-30, 4, 2.5, 3.5,   -15, 5, 3.5, 5,   12, 5, 3.5, 5,   30, 0.6, 0.3, 4};
For i In {0 : 3}
  x = sections(4 * i); beam = sections(4 * i + 1); flat = sections(4 * i + 2); depth = sections(4 * i + 3);
  p = newp;
  Point(p) = {x, -beam, 0}; Point(p + 1) = {x, beam, 0};
  Point(p + 2) = {x, flat, depth}; Point(p + 3) = {x, -flat, depth};
  c = newc;
  For k In {0 : 3}
    Line(c + k) = {p + k, p + (k + 1) % 4};
  EndFor
  loops(i) = newll;
  Curve Loop(loops(i)) = {c : c + 3};
EndFor
// Three compartments, whose shared walls are the bulkheads, and a deckhouse.
For i In {0 : 2}
  Ruled ThruSections(i + 1) = {loops(i), loops(i + 1)};
EndFor
Box(4) = {-12, -3, -4, 14, 6, 4};
BooleanFragments{ Volume{1 : 4}; Delete; }{}

e = 1e-3;
bulkheads() = Surface In BoundingBox{-15 - e, -6, -e, -15 + e, 6, 6};
bulkheads() += Surface In BoundingBox{12 - e, -6, -e, 12 + e, 6, 6};
deck() = Surface In BoundingBox{-31, -6, -e, 31, 6, e};
superstructure() = Surface In BoundingBox{-31, -6, -5, 31, 6, e};
superstructure() -= deck();
hull() = Surface{:};
hull() -= {bulkheads(), deck(), superstructure()};

Physical Surface("hull") = hull();
Physical Surface("deck") = deck();
Physical Surface("bulkheads") = bulkheads();
Physical Surface("superstructure") = superstructure();
Mesh.MeshSizeMin = size; Mesh.MeshSizeMax = size;
