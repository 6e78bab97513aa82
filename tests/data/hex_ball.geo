// A unit sphere in a ball of air of radius 2.5, in hexahedra: a cube and two layers of six blocks.
DefineConstant[ solid = 0 ];
Point(1) = {0, 0, 0};
radii() = {0.5, 1, 2.5};
For s In {0 : 2}
  o = 100 * (s + 1); r = radii(s) / Sqrt(3);
  For i In {0 : 7}
    Point(o + i) = {r * (((i + 1) % 4 < 2) ? -1 : 1), r * ((i % 4 < 2) ? -1 : 1), r * ((i < 4) ? -1 : 1)};
  EndFor
  from() = {0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3}; to() = {1, 2, 3, 0, 5, 6, 7, 4, 4, 5, 6, 7};
  For e In {0 : 11}
    If (s == 0) Line(o + e) = {o + from(e), o + to(e)}; Else Circle(o + e) = {o + from(e), 1, o + to(e)}; EndIf
  EndFor
  Transfinite Curve{o : o + 11} = 5;
  // Each face by its edges, and whether each runs with it.
  edges() = {0, 1, 2, 3,  4, 5, 6, 7,  0, 9, 4, 8,  1, 10, 5, 9,  2, 11, 6, 10,  3, 8, 7, 11};
  For f In {0 : 5}
    back = (f < 2) ? 1 : -1;
    Curve Loop(o + f) = {o + edges(4 * f), o + edges(4 * f + 1), back * (o + edges(4 * f + 2)), back * (o + edges(4 * f + 3))};
    If (s == 0) Surface(o + f) = {o + f}; Else Surface(o + f) = {o + f} In Sphere {1}; EndIf
  EndFor
  If (s == 0)
    Surface Loop(o) = {o : o + 5}; Volume(o) = {o};
  Else
    For i In {0 : 7}
      Line(o + 20 + i) = {o - 100 + i, o + i};
    EndFor
    Transfinite Curve{o + 20 : o + 27} = 2 * s + 1 Using Progression 1.4;
    For e In {0 : 11}
      Curve Loop(o + 20 + e) = {o - 100 + e, o + 20 + to(e), -(o + e), -(o + 20 + from(e))};
      Surface(o + 20 + e) = {o + 20 + e};
    EndFor
    For f In {0 : 5}
      Surface Loop(o + f) = {o - 100 + f, o + f, o + 20 + edges(4 * f), o + 20 + edges(4 * f + 1), o + 20 + edges(4 * f + 2), o + 20 + edges(4 * f + 3)};
      Volume(o + f) = {o + f};
    EndFor
  EndIf
EndFor
Transfinite Surface{:}; Recombine Surface{:}; Transfinite Volume{:};
If (solid)
  Physical Volume("steel") = {100, 200 : 205};
  Physical Volume("air") = {300 : 305};
Else
  Physical Surface("steel") = {200 : 205};
  Physical Volume("air") = Volume{:};
EndIf
