#include "app/report/page.h"

#include "core/error.h"
#include "core/files.h"
#include "core/installation.h"
#include "core/text.h"

namespace fluxloop {

Json thinned(std::span<const double> values, std::size_t width, std::size_t stride) {
  Json list = Json::array();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i / width % stride == 0)
      list.push_back(std::strtod(fmt::format("{:.5g}", values[i]).c_str(), nullptr));
  }
  return list;
}

void write_page(const std::filesystem::path& path, const std::string& script, const Json& data) {
  // With no "<" left in it, the users' text cannot end the script that holds it.
  const std::string safe_data = join(split(to_text(data, -1), '<'), "\\u003c");
  InputFiles assets;
  const auto folder = share_folder() / "report";
  std::string page = assets.bytes(folder / "page.html");
  page.insert(
      page.rfind("</body>"),
      fmt::format("<script>{}</script>\n<script>const data = {};</script>\n<script>{}{}</script>\n",
                  assets.text(folder / "chart.js"), safe_data, assets.text(folder / "page.js"),
                  assets.text(folder / script)));
  write_file(path, page);
}

Json read_page_summary(const std::filesystem::path& path) {
  constexpr std::string_view opening = "<script>const data = ";
  try {
    InputFiles files;
    std::string_view page = files.bytes(path);
    const std::size_t start = page.find(opening);
    if (start == std::string_view::npos) return {};
    page.remove_prefix(start + opening.size());
    const Json data = Json::parse(page.substr(0, page.find(";</script>")), nullptr, false);
    return data.is_object() ? data.value("summary", Json()) : Json();
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace fluxloop
