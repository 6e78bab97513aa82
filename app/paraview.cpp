#include "app/paraview.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/error.h"
#include "core/files.h"
#include "core/progress.h"

namespace fluxloop {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t samples_at_once = 2'000'000;

/// One file of VTK's XML format, with its arrays appended as raw bytes.
class VtkArrays {
 public:
  /// Returns the array's XML element.
  template <typename Stored>
  std::string add(std::string_view name, std::size_t components, std::span<const double> values) {
    const std::size_t offset = bytes_.size();
    const std::vector<Stored> stored(values.begin(), values.end());
    const std::uint64_t size = stored.size() * sizeof(Stored);
    bytes_.append(reinterpret_cast<const char*>(&size), sizeof size);
    bytes_.append(reinterpret_cast<const char*>(stored.data()), size);
    return fmt::format(
        "<DataArray type=\"{}{}\" Name=\"{}\" NumberOfComponents=\"{}\" format=\"appended\" "
        "offset=\"{}\"/>\n",
        std::is_integral_v<Stored> ? "Int" : "Float", 8 * sizeof(Stored), name, components, offset);
  }

  [[nodiscard]] std::string file(const GridLines& lines, std::string_view cell_data) {
    std::string coordinates;
    for (const auto& axis : lines) coordinates += add<double>("position_m", 1, axis);
    return fmt::format(
        "<?xml version=\"1.0\"?>\n"
        "<VTKFile type=\"RectilinearGrid\" version=\"1.0\" byte_order=\"LittleEndian\" "
        "header_type=\"UInt64\">\n"
        "<RectilinearGrid WholeExtent=\"0 {0} 0 {1} 0 {2}\">\n<Piece Extent=\"0 {0} 0 {1} 0 "
        "{2}\">\n"
        "<CellData "
        "Vectors=\"B_T\">\n{3}</CellData>\n<Coordinates>\n{4}</Coordinates>\n</Piece>\n</"
        "RectilinearGrid>\n"
        "<AppendedData encoding=\"raw\">\n_{5}\n</AppendedData>\n</VTKFile>\n",
        lines[0].size() - 1, lines[1].size() - 1, lines[2].size() - 1, cell_data, coordinates,
        bytes_);
  }

 private:
  std::string bytes_;
};

GridLines clip(GridLines lines, const Box& box) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::erase_if(lines[axis], [&](double x) { return x <= box.low[axis] || x >= box.high[axis]; });
    lines[axis].insert(lines[axis].begin(), box.low[axis]);
    if (box.size(axis) > 0) lines[axis].push_back(box.high[axis]);
  }
  return lines;
}

/// With x running fastest, as VTK has it.
std::vector<Point> cell_centres(const GridLines& lines) {
  GridLines reversed;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (lines[axis].size() == 1) reversed[2 - axis] = lines[axis];
    for (std::size_t i = 1; i < lines[axis].size(); ++i) {
      reversed[2 - axis].push_back((lines[axis][i - 1] + lines[axis][i]) / 2);
    }
  }
  std::vector<Point> centres = grid_points(reversed);
  for (Point& centre : centres) std::swap(centre[0], centre[2]);
  return centres;
}

/// Out of values that are [point][frame of the run][component].
std::vector<double> one_frame(std::span<const double> values, std::size_t points, const Site& run,
                              std::size_t frame) {
  const std::size_t width = values.size() / (points * run.frames);
  std::vector<double> own;
  own.reserve(points * width);
  for (std::size_t at = (frame - run.first_frame) * width; at < values.size();
       at += run.frames * width)
    std::ranges::copy(values.subspan(at, width), std::back_inserter(own));
  return own;
}

}  // namespace

void write_paraview(const std::filesystem::path& folder, const Study& study,
                    const Solution& solution, const Box& box) {
  const Problem& problem = *study.base().problem;
  const GridLines lines = clip(problem.drawing_lines(study.survey().finest_scale), box);
  const std::vector<Point> centres = cell_centres(lines);
  std::vector<double> regions;
  regions.reserve(centres.size());
  for (const Point& centre : centres) regions.push_back(problem.geometry().region_at(centre));
  const std::vector<Quantity> quantities = problem.further_quantities();

  std::filesystem::create_directory(folder / paraview_frames);
  std::string index =
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n";
  const auto times = problem.times();
  const std::size_t every = std::min<std::size_t>(study.output().every, times.size());
  Progress progress("fields for ParaView");
  // Finding a point in a mesh costs more than its fields, so neighbouring frames share that.
  const std::size_t most_frames = every > 1 ? 1 : 1 + samples_at_once / centres.size();
  Site run{.frames = 0};
  std::vector<double> flux;
  std::vector<double> further;
  for (std::size_t frame = every - 1; frame < times.size(); frame += every) {
    if (frame >= run.first_frame + run.frames) {
      run = {{}, frame, std::min(most_frames, times.size() - frame)};
      const std::vector<Site> sites = sites_at(centres, frame, run.frames);
      flux = solution.flux_density(sites);
      further = solution.further_fields(sites);
    }
    VtkArrays arrays;
    std::string cell_data =
        arrays.add<float>("B_T", 3, one_frame(flux, centres.size(), run, frame));
    const std::vector<double> rows = one_frame(further, centres.size(), run, frame);
    for (std::size_t i = 0; i < quantities.size() && !rows.empty(); ++i) {
      cell_data += arrays.add<float>(quantities[i].name(), quantities[i].components,
                                     pick_quantity(rows, quantities, i));
    }
    cell_data += arrays.add<std::int32_t>("region", 1, regions);
    const std::string name = fmt::format("{}/{:04}.vtr", paraview_frames, frame + 1);
    write_file(folder / name, arrays.file(lines, cell_data));
    index += fmt::format("<DataSet timestep=\"{:.10g}\" file=\"{}\"/>\n", times[frame], name);
    progress.update(static_cast<double>(frame + 1) /
                    static_cast<double>(times.size() - times.size() % every));
  }
  write_file(folder / paraview_index, index + "</Collection>\n</VTKFile>\n");
}

}  // namespace fluxloop
