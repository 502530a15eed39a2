#include "viewer/draw/raster_painter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace marey::viewer {
namespace {

/// The colour map. Its lightness rises monotonically, so that it can be read in grey too.
constexpr std::array scale_stops{colour::rgb(0x05041a), colour::rgb(0x44106e), colour::rgb(0xa52c62),
                                 colour::rgb(0xea6a28), colour::rgb(0xfabe30), colour::rgb(0xfcfdbe)};

constexpr auto quad_source = R"(
uniform vec4 area;
out vec2 at;
void main() {
  at = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  gl_Position = vec4(mix(area.xy, area.zw, at), 0, 1);
})";

constexpr auto colouring_source = R"(
uniform sampler2D image;
uniform vec4 tint;
uniform float range, range_min;
uniform vec2 spread;
in vec2 at;
out vec4 colour;

vec3 on_scale(float share) {
  float place = 5 * clamp(share, 0, 1);
  vec3 mixed = stops[0];
  for (int i = 1; i < 6; ++i) mixed = mix(mixed, stops[i], clamp(place - (i - 1), 0, 1));
  return mixed;
}

float between_ends(float value) { return clamp((value - range_min) / max(range - range_min, 1e-12), 0, 1); }

// The wheel of the files that `marey flow` writes.
vec3 on_wheel(vec2 flow) {
  float turn = 55 * fract(atan(flow.y, flow.x + 1e-9) / 6.2831853);
  vec3 rise = clamp((turn - vec3(36, 0, 21)) / vec3(13, 15, 4), 0, 1);
  vec3 fall = clamp((turn - vec3(15, 25, 49)) / vec3(6, 11, 6), 0, 1);
  return mix(vec3(1), vec3(1, 0, 0) + rise - fall, min(length(flow) / range, 1));
}

void main() {
  vec4 v = texture(image, at - spread);
  if (spread.x > 0) {
    vec2 across = vec2(spread.x, -spread.y);
    v = (v + texture(image, at + spread) + texture(image, at - across) + texture(image, at + across)) / 4;
  }
  colour = COLOUR;
  colour.a *= tint.a;
})";

struct Format {
  GLint stored;
  GLenum channels, type;
  const char* colour;
};

Format format_of(Raster::Kind kind) {
  constexpr std::array<Format, 9> formats{{
      {GL_R8, GL_RED, GL_UNSIGNED_BYTE, "vec4(v.rrr, 1)"},
      {GL_RGB8, GL_RGB, GL_UNSIGNED_BYTE, "vec4(v.bgr, 1)"},
      {GL_R8, GL_RED, GL_UNSIGNED_BYTE, "vec4(tint.rgb, v.r)"},
      {GL_R8, GL_RED, GL_UNSIGNED_BYTE, "vec4(0, 0, 0, 1 - v.r)"},
      {GL_R8, GL_RED, GL_UNSIGNED_BYTE, "vec4(on_scale(255 * v.r / range), 1)"},
      {GL_R32F, GL_RED, GL_FLOAT, "vec4(on_scale(pow(max(v.r / range, 1e-12), 0.4)), 1)"},
      {GL_R32F, GL_RED, GL_FLOAT, "v.r > 0 ? vec4(on_scale(1 - 0.9 * between_ends(v.r)), 1) : vec4(0)"},
      {GL_R32F, GL_RED, GL_FLOAT, "vec4(on_scale(0.1 + 0.9 * between_ends(v.r)), 1)"},
      {GL_RG32F, GL_RG, GL_FLOAT, "vec4(on_wheel(v.rg), 1)"},
  }};
  return formats.at(static_cast<std::size_t>(kind));
}

GLuint link_colouring(Raster::Kind kind) {
  std::vector<std::string> stops;
  for (const ImU32 stop : scale_stops) {
    const ImVec4 parts = ImColor(stop);
    stops.push_back(fmt::format("vec3({}, {}, {})", parts.x, parts.y, parts.z));
  }
  const std::string source = fmt::format("#define COLOUR {}\nconst vec3 stops[6] = vec3[]({});{}",
                                         format_of(kind).colour, fmt::join(stops, ", "), colouring_source);
  return link_program(quad_source, source.c_str());
}

}  // namespace

ImU32 scale_colour(float share) {
  const float place = std::clamp(share, 0.0F, 0.999F) * (scale_stops.size() - 1);
  const auto stop = static_cast<std::size_t>(place);
  return ImColor(ImLerp(ImColor(scale_stops.at(stop)).Value, ImColor(scale_stops.at(stop + 1)).Value,
                        place - static_cast<float>(stop)));
}

RasterPainter::RasterPainter() { glGenVertexArrays(1, &no_vertices_); }

void RasterPainter::paint(const Raster& raster, const Raster::Plane& plane, ImRect area,
                          const LayerStyle& style) {
  DrawCall& call = calls_.emplace_back(DrawCall{this, raster.kind, plane, raster.owner, area, style});
  call.range_min = raster.usual_min;
  if (style.range == 0) call.style.range = raster.usual_max;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddCallback(
      [](const ImDrawList* /*list*/, const ImDrawCmd* command) {
        const auto& given = *static_cast<const DrawCall*>(command->UserCallbackData);
        given.painter->draw(given, command->ClipRect);
      },
      &call);
  list.AddCallback(ImDrawCallback_ResetRenderState, nullptr);  // NOLINT(performance-no-int-to-ptr)
}

void RasterPainter::upload() {
  const auto find = [&](DrawCall& call) {
    for (Texture& texture : textures_) {
      if (texture.plane.data != call.plane.data || texture.kind != call.kind) continue;
      texture.is_used = true;
      call.texture = texture.name;
    }
    return call.texture != 0;
  };
  // Mark the textures that are still in use first, so that only the others are overwritten.
  for (DrawCall& call : calls_) find(call);
  for (DrawCall& call : calls_) {
    if (!find(call)) call.texture = send(call);
    if (!programs_.contains(call.kind)) programs_[call.kind] = link_colouring(call.kind);
  }
}

GLuint RasterPainter::send(const DrawCall& call) {
  const Format format = format_of(call.kind);
  const auto [width, height] = call.plane.size;
  auto texture = std::ranges::find_if(textures_, [&](const Texture& old) {
    return !old.is_used && old.kind == call.kind && old.plane.size == call.plane.size;
  });
  if (texture == textures_.end()) {
    texture = textures_.emplace(texture);
    glGenTextures(1, &texture->name);
    glBindTexture(GL_TEXTURE_2D, texture->name);
    glTexImage2D(GL_TEXTURE_2D, 0, format.stored, width, height, 0, format.channels, format.type, nullptr);
    for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
      glTexParameteri(GL_TEXTURE_2D, axis, GL_CLAMP_TO_EDGE);
  }
  *texture = {texture->name, call.kind, call.plane, call.owner, true};
  glBindTexture(GL_TEXTURE_2D, texture->name);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, format.channels, format.type, call.plane.data);
  return texture->name;
}

void RasterPainter::draw(const DrawCall& call, const ImVec4& clip) const {
  const ImVec2 screen = ImGui::GetIO().DisplaySize, density = ImGui::GetIO().DisplayFramebufferScale;
  glScissor(static_cast<int>(clip.x * density.x), static_cast<int>((screen.y - clip.w) * density.y),
            static_cast<int>(std::max(clip.z - clip.x, 0.0F) * density.x),
            static_cast<int>(std::max(clip.w - clip.y, 0.0F) * density.y));

  // Large pixels stay sharp, and depth is never blended with unknown values. Small pixels are averaged.
  const ImVec2 pixels = call.area.GetSize() * density;
  const float pixel_side = pixels.x / static_cast<float>(call.plane.size.width);
  const bool is_depth = call.kind == Raster::Kind::depth;
  glBindTexture(GL_TEXTURE_2D, call.texture);
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(GL_TEXTURE_2D, filter, pixel_side >= 3 || is_depth ? GL_NEAREST : GL_LINEAR);
  const ImVec2 spread = pixel_side < 0.4F && !is_depth ? ImVec2(0.25F, 0.25F) / pixels : ImVec2();

  const GLuint program = programs_.at(call.kind);
  const ImVec2 from = call.area.Min / screen * 2, to = call.area.Max / screen * 2;
  const ImVec4 tint = ImColor(call.style.tint);
  glUseProgram(program);
  glUniform4f(glGetUniformLocation(program, "area"), from.x - 1, 1 - from.y, to.x - 1, 1 - to.y);
  glUniform4f(glGetUniformLocation(program, "tint"), tint.x, tint.y, tint.z, call.style.opacity);
  glUniform1f(glGetUniformLocation(program, "range"), call.style.range);
  glUniform1f(glGetUniformLocation(program, "range_min"), call.range_min);
  glUniform2f(glGetUniformLocation(program, "spread"), spread.x, spread.y);
  glBindVertexArray(no_vertices_);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void RasterPainter::end_frame() {
  calls_.clear();
  std::erase_if(textures_, [](const Texture& texture) {
    if (!texture.is_used) glDeleteTextures(1, &texture.name);
    return !texture.is_used;
  });
  for (Texture& texture : textures_) texture.is_used = false;
}

}  // namespace marey::viewer
