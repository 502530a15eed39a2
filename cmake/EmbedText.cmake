# Writes OUTPUT, a C++ file that holds the text of FILES (relative to ROOT).
set(code "#include \"cl_kernels/sources.hpp\"\n\n")
string(APPEND code "const marey::EmbeddedFiles& marey::embedded_files() {\n  static const EmbeddedFiles files{\n")
foreach(name IN LISTS FILES)
  file(READ ${ROOT}/${name} text)
  string(APPEND code "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
string(APPEND code "  };\n  return files;\n}\n")
file(WRITE ${OUTPUT} "${code}")
