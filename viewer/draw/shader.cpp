#include "viewer/draw/shader.hpp"

#include <array>

#include "marey/error.hpp"

namespace marey::viewer {

GLuint link_program(const char* vertex_source, const char* fragment_source,
                    std::initializer_list<const char*> attributes) {
  const GLuint program = glCreateProgram();
  std::array<char, 1024> log{};
  for (const auto& [stage, source] :
       {std::pair{GL_VERTEX_SHADER, vertex_source}, {GL_FRAGMENT_SHADER, fragment_source}}) {
    const GLuint shader = glCreateShader(stage);
    const std::array lines{"#version 150\n", source};
    glShaderSource(shader, lines.size(), lines.data(), nullptr);
    glCompileShader(shader);
    if (log[0] == 0) glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    glAttachShader(program, shader);
    glDeleteShader(shader);
  }
  GLuint location = 0;
  for (const char* attribute : attributes) glBindAttribLocation(program, location++, attribute);
  glLinkProgram(program);
  GLint is_linked = 0;
  glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
  if (is_linked == 0)
    throw Error(std::string("the OpenGL driver cannot build the viewer's shaders: ") + log.data());
  return program;
}

}  // namespace marey::viewer
