// Lets a header of plain structs compile as OpenCL C and as C++, with the same layout.
#pragma once

#ifdef __OPENCL_C_VERSION__
#define RECORDS_BEGIN
#define RECORDS_END
#else
#define RECORDS_BEGIN namespace marey {
#define RECORDS_END }
namespace marey {
using uchar = unsigned char;
using uint = unsigned int;
using ulong = unsigned long;
}  // namespace marey
#endif
