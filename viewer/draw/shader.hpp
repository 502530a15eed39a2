#pragma once

#include <epoxy/gl.h>

#include <initializer_list>

namespace marey::viewer {

/// The program lives as long as the OpenGL context. The sources are GLSL 1.50 without their version line.
GLuint link_program(const char* vertex_source, const char* fragment_source,
                    std::initializer_list<const char*> attributes = {});

}  // namespace marey::viewer
