#include "viewer/draw/solid_painter.hpp"

namespace marey::viewer {
namespace {

constexpr auto placing_source = R"(
uniform vec3 view[4];
in vec3 point, normal;
out vec3 facing;
void main() {
  mat3 axes = mat3(view[1], view[2], view[3]);
  vec3 seen = (point - view[0]) * axes;
  gl_Position = vec4(seen.xy, seen.z - 0.1, seen.z);
  facing = normal * mat3(normalize(view[1]), normalize(view[2]), view[3]);
})";

constexpr auto lighting_source = R"(
uniform vec4 tint;
uniform bool is_lit;
in vec3 facing;
out vec4 colour;
void main() {
  float light = 1;
  if (is_lit) {
    vec3 n = normalize(facing.z > 0 ? -facing : facing);
    light = 0.22 + 0.25 * -n.z + 0.6 * max(dot(n, vec3(-0.45, -0.65, -0.61)), 0);
  }
  colour = vec4(light * tint.rgb, 1) * tint.a;
})";

using Vertex = std::array<Vec3, 2>;

std::vector<Vertex> with_normals(const Mesh& mesh) {
  std::vector<Vertex> vertices;
  for (const Vec3& point : mesh.vertices) vertices.push_back({point, {0, 0, 0}});
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vec3 normal = cross(vertices[b][0] - vertices[a][0], vertices[c][0] - vertices[a][0]);
    for (const int corner : {a, b, c}) vertices[corner][1] = vertices[corner][1] + 1e4F * normal;
  }
  return vertices;
}

template <class Item>
void fill_buffer(GLenum target, const std::vector<Item>& items) {
  glBufferData(target, static_cast<GLsizeiptr>(items.size() * sizeof(Item)), items.data(), GL_STREAM_DRAW);
}

}  // namespace

SolidPainter::SolidPainter() : program_(link_program(placing_source, lighting_source, {"point", "normal"})) {
  glGenTextures(1, &picture_);
  glGenFramebuffers(2, frames_.data());
  glGenRenderbuffers(2, samples_.data());
  glGenBuffers(2, buffers_.data());
  glGenVertexArrays(1, &vertex_array_);
  glBindVertexArray(vertex_array_);
  glBindBuffer(GL_ARRAY_BUFFER, buffers_[0]);
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers_[1]);
  for (const GLuint part : {0, 1}) {
    glEnableVertexAttribArray(part);
    const auto* offset = reinterpret_cast<void*>(part * sizeof(Vec3));  // NOLINT(performance-no-int-to-ptr)
    glVertexAttribPointer(part, 3, GL_FLOAT, GL_FALSE, sizeof(Vertex), offset);
  }
  glBindVertexArray(0);
}

void SolidPainter::paint(std::vector<Solid> solids, const Orbit& orbit) {
  const ImVec2 pixels = orbit.area.GetSize() * ImGui::GetIO().DisplayFramebufferScale;
  const ImVec2 zoom = ImVec2(2, 2) / orbit.area.GetSize() * orbit.focal();
  // Draw opaque solids first, and transparent ones after them.
  std::ranges::stable_sort(solids, std::greater(), [](const Solid& solid) {
    return std::holds_alternative<Cloud>(*solid.content) ? 254 : solid.tint >> IM_COL32_A_SHIFT;
  });
  wanted_ = {std::move(solids),
             std::bit_cast<std::array<float, 12>>(
                 std::array{orbit.eye(), zoom.x * orbit.right(), zoom.y * orbit.down(), orbit.ahead()}),
             {static_cast<int>(pixels.x), static_cast<int>(pixels.y)}};
  if (wanted_.solids.empty()) return;

  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddCallback([](const ImDrawList*, const ImDrawCmd*) { glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA); },
                   nullptr);
  // NOLINTBEGIN(performance-no-int-to-ptr)
  list.AddImage(reinterpret_cast<ImTextureID>(std::uintptr_t{picture_}), orbit.area.Min, orbit.area.Max);
  list.AddCallback(ImDrawCallback_ResetRenderState, nullptr);
  // NOLINTEND(performance-no-int-to-ptr)
}

void SolidPainter::resize(Size size) const {
  glBindTexture(GL_TEXTURE_2D, picture_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(GL_TEXTURE_2D, filter, GL_NEAREST);
  glBindFramebuffer(GL_FRAMEBUFFER, frames_[1]);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, picture_, 0);

  glBindFramebuffer(GL_FRAMEBUFFER, frames_[0]);
  for (const bool is_depth : {false, true}) {
    const GLuint buffer = samples_.at(is_depth ? 1 : 0);
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, is_depth ? GL_DEPTH_COMPONENT24 : GL_RGBA8,
                                     size.width, size.height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, is_depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                              GL_RENDERBUFFER, buffer);
  }
}

void SolidPainter::render() {
  if (wanted_.solids.empty() || wanted_ == rendered_) return;
  const auto [width, height] = wanted_.size;
  if (wanted_.size != rendered_.size) resize(wanted_.size);
  rendered_ = wanted_;

  glBindFramebuffer(GL_FRAMEBUFFER, frames_[0]);
  glViewport(0, 0, width, height);
  glClearColor(0, 0, 0, 0);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glEnable(GL_DEPTH_TEST);
  glDepthFunc(GL_LEQUAL);
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  glUseProgram(program_);
  glUniform3fv(glGetUniformLocation(program_, "view"), 4, wanted_.view.data());
  glBindVertexArray(vertex_array_);
  glBindBuffer(GL_ARRAY_BUFFER, buffers_[0]);
  for (const Solid& solid : wanted_.solids) draw(solid);
  glDisable(GL_DEPTH_TEST);
  glBindVertexArray(0);

  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, frames_[1]);
  glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

void SolidPainter::draw(const Solid& solid) const {
  const ImVec4 tint = ImColor(solid.tint);
  const auto* surface = std::get_if<Surface>(solid.content.get());
  glUniform4f(glGetUniformLocation(program_, "tint"), tint.x, tint.y, tint.z, tint.w);
  glUniform1i(glGetUniformLocation(program_, "is_lit"), surface != nullptr ? 1 : 0);
  if (tint.w < 1) {
    glEnable(GL_BLEND);
  } else {
    glDisable(GL_BLEND);
  }

  if (surface == nullptr) {
    // Particles lie within the body, which must not hide them.
    std::vector<Vertex> points;
    for (const Vec3& point : std::get<Cloud>(*solid.content).points) points.push_back({point, {}});
    fill_buffer(GL_ARRAY_BUFFER, points);
    glPointSize(solid.point_size);
    glDisable(GL_DEPTH_TEST);
    glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(points.size()));
    return glEnable(GL_DEPTH_TEST);
  }

  fill_buffer(GL_ARRAY_BUFFER, with_normals(surface->mesh));
  fill_buffer(GL_ELEMENT_ARRAY_BUFFER, surface->mesh.triangles);
  const auto draw_triangles = [&] {
    glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(3 * surface->mesh.triangles.size()), GL_UNSIGNED_INT,
                   nullptr);
  };
  if (tint.w < 1) {
    // A depth-only pass first, so that only the nearest side is blended in.
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    draw_triangles();
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
  }
  draw_triangles();
}

}  // namespace marey::viewer
