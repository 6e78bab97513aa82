#include "core/error.h"
#include "core/registry.h"
#include "core/text.h"
#include "meshes/blocks.h"

namespace fluxloop {
namespace {

/// A number with no unit that is so many times its default was most likely meant in mm.
constexpr double most_bare_lengths = 100;

/// Two rails along x, either side of y = 0, joined by a C-shaped armature whose legs trail along
/// the rails towards the terminals at x = 0.
struct Rail {
  double rail_length = 0.150;
  double rail_width = 0.006;
  double rail_height = 0.018;
  double rail_spacing = 0.018;
  double armature_position = 0.072;
  double armature_length = 0.007;
  double leg_length = 0.012;
  double leg_width = 0.003;
  double air_length = INFINITY;
  double air_width = INFINITY;
  double air_height = INFINITY;
};

void add_length(Section& mesh, const std::string& key, double& value, std::string_view doc) {
  const double usual = value;
  mesh.add(key, value, {.unit = "m", .minimum = 1e-6, .maximum = 1000, .doc = doc});
  // Walls tell the scale that is meant, but open space holds a device of any size.
  if (value < most_bare_lengths * usual || mesh.peek("air_width") != nullptr) return;
  if (std::string_view text = trim(mesh.peek(key)->text); take_number(text) && text.empty()) {
    mesh.fail(key,
              fmt::format("write \"{0:g} mm\" or \"{0:g} m\", since a bare number is in m, and "
                          "that is {1:.0f} times the default.",
                          value, value / usual));
  }
}

void add_wall(Section& mesh, const std::string& key, double& value, std::string_view doc) {
  double given = 0;
  mesh.add(key, given, {.unit = "m", .minimum = 0, .maximum = 1000, .doc = doc});
  if (given > 0) value = given;
}

void require_less(const Section& mesh, double smaller, double larger, std::string_view fault,
                  std::string_view mend) {
  if (smaller < larger * (1 - 1e-9)) return;
  mesh.fail("", fmt::format("{} ({:g} m against {:g} m). {}; a bare number is in m.", fault,
                            smaller, larger, mend));
}

void read_across(Section& mesh, Rail& rail) {
  add_length(mesh, "rail_width", rail.rail_width, "Of each rail; it grows outwards.");
  add_length(mesh, "rail_height", rail.rail_height, "Of the rails and the armature.");
  add_length(mesh, "rail_spacing", rail.rail_spacing, "Between the rails' inner faces.");
  add_length(mesh, "leg_width", rail.leg_width,
             "Of each leg of the armature, inwards from its rail.");
  add_wall(mesh, "air_width", rail.air_width,
           "Asks for perfectly conducting walls this far apart, either side of the rails. With 0 "
           "space is open there.");
  add_wall(mesh, "air_height", rail.air_height, "Likewise above and below them.");
  require_less(mesh, rail.rail_spacing + 2 * rail.rail_width, rail.air_width,
               "the rails reach the sides of the air box",
               "Reduce mesh.rail_width or mesh.rail_spacing, or raise mesh.air_width");
  require_less(mesh, rail.rail_height, rail.air_height, "the rails reach the top of the air box",
               "Reduce mesh.rail_height or raise mesh.air_height");
  require_less(mesh, 2 * rail.leg_width, rail.rail_spacing,
               "the armature's legs overlap between the rails",
               "Raise mesh.rail_spacing or reduce mesh.leg_width");
}

void read_along(Section& mesh, Rail& rail) {
  add_length(mesh, "rail_length", rail.rail_length,
             "Of each rail, along x from the terminals at x = 0. Not in a cross-section, nor are "
             "the next four.");
  add_length(mesh, "armature_position", rail.armature_position,
             "The x of the rear face of the armature's body.");
  add_length(mesh, "armature_length", rail.armature_length, "Of the armature's body, along x.");
  add_length(mesh, "leg_length", rail.leg_length, "Of the armature's legs, back from its body.");
  add_wall(mesh, "air_length", rail.air_length,
           "Asks for such a wall at this x. With 0 space is open there.");
  require_less(mesh, rail.rail_length, rail.air_length, "the rails reach the end of the air box",
               "Shorten mesh.rail_length or raise mesh.air_length");
  require_less(mesh, rail.leg_length, rail.armature_position,
               "the armature's legs overlap the terminals",
               "Raise mesh.armature_position or reduce mesh.leg_length");
  require_less(mesh, rail.armature_position + rail.armature_length, rail.rail_length * (1 + 2e-9),
               "the armature reaches past the end of the rails",
               "Reduce mesh.armature_position or raise mesh.rail_length");
}

/// The cross-section through the legs, with x across the rails and y the height.
BlockLayout read_section(Section& mesh) {
  Rail rail;
  read_across(mesh, rail);
  const double inner = rail.rail_spacing / 2;
  const double outer = inner + rail.rail_width;
  const double top = rail.rail_height / 2;
  const double depth = rail.rail_width;
  return {.air = {{0, 0, 0}, {rail.air_width / 2, rail.air_height / 2, depth}},
          .mirrors = {Mirror::flux_parallel, Mirror::flux_normal, Mirror::none},
          .regions = {"air", "rail", "armature"},
          .blocks = {{{{inner, 0, 0}, {outer, top, depth}}, 1},
                     {{{inner - rail.leg_width, 0, 0}, {inner, top, depth}}, 2}},
          .terminal = {{inner - rail.leg_width, 0, 0}, {outer, top, 0}},
          .circuit = {{0, 0, 0}, {outer, top, depth}},
          .planar = true};
}

BlockLayout lay_out(const Rail& rail) {
  const double inner = rail.rail_spacing / 2;
  const double outer = inner + rail.rail_width;
  const double top = rail.rail_height / 2;
  const double rear = rail.armature_position;
  return {
      .air = {{0, 0, 0}, {rail.air_length, rail.air_width / 2, rail.air_height / 2}},
      .mirrors = {Mirror::none, Mirror::flux_parallel, Mirror::flux_normal},
      .regions = {"air", "rail", "armature"},
      .blocks = {{{{0, inner, 0}, {rail.rail_length, outer, top}}, 1},
                 {{{rear, 0, 0}, {rear + rail.armature_length, inner, top}}, 2},
                 {{{rear - rail.leg_length, inner - rail.leg_width, 0}, {rear, inner, top}}, 2}},
      .terminal = {{0, inner, 0}, {0, outer, top}},
      .circuit = {{0, 0, 0}, {rear + rail.armature_length, outer, top}}};
}

Rail read_dimensions(Section& mesh) {
  Rail rail;
  read_across(mesh, rail);
  read_along(mesh, rail);
  return rail;
}

BlockLayout read_rail(Section& mesh) {
  return lay_out(read_dimensions(mesh));
}

/// With an outer pair of rails, which a bar joins beyond the ends of the inner pair.
BlockLayout read_enhanced(Section& mesh) {
  const Rail rail = read_dimensions(mesh);
  double gap = 0.002;
  add_length(mesh, "outer_gap", gap,
             "In enhanced_rail, from the rails to the outer pair and its bar.");
  const double inner = rail.rail_spacing / 2 + rail.rail_width + gap;
  const Point corner{rail.rail_length + gap + rail.rail_width, inner + rail.rail_width,
                     rail.rail_height / 2};
  require_less(mesh, corner[0], rail.air_length, "the outer rails reach the end of the air box",
               "Raise mesh.air_length");
  require_less(mesh, 2 * corner[1], rail.air_width,
               "the outer rails reach the sides of the air box", "Raise mesh.air_width");
  BlockLayout layout = lay_out(rail);
  layout.blocks.push_back({{{0, inner, 0}, corner}, 1});
  layout.blocks.push_back({{{rail.rail_length + gap, 0, 0}, {corner[0], inner, corner[2]}}, 1});
  layout.further_terminals = {{{0, inner, 0}, {0, corner[1], corner[2]}}};
  layout.circuit.high = corner;
  return layout;
}

const Registration enhanced("enhanced_rail", BuiltinBlocks{read_enhanced});
const Registration registration("rail", BuiltinBlocks{read_rail});
const Registration section("rail_section", BuiltinBlocks{read_section});

}  // namespace
}  // namespace fluxloop
