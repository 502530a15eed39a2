# Reads the section .ze_info of Intel's compiler, and prints each kernel that keeps private data in memory.
{ sub(/\\n$/, "") }
$2 == "name:" { kernel = $3 }
$1 == "simd_size:" { ++kernels }
$1 == "per_thread_memory_buffers:" { has_memory = 1 }
has_memory && $1 == "size:" { print "heavy", kernel, $2 " bytes of private memory"; has_memory = 0 }
END { if (kernels == 0) print "unreadable" }
