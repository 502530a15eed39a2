# Reads the assembly of AMD's compiler, and prints each kernel that has scratch memory or an occupancy below 4.
# Occupancy is the number of waves on one SIMD unit. Registers limit it, and so does a compute unit's local memory.
$1 == ".amdhsa_kernel" { kernel = $2 }
$2 == "NumVgprs:" { registers[kernel] = $3 }
$2 == "ScratchSize:" { scratch[kernel] = $3 }
$2 == "LDSByteSize:" { local_bytes[kernel] = $3 }
$2 == "Occupancy:" { waves[kernel] = $3 }
$1 == ".max_flat_workgroup_size:" { items = $2 }
/^    \.name:/ { kernel = $2 }
$1 == ".vgpr_spill_count:" { spilled = $2 }
$1 == ".wavefront_size:" {
  ++kernels
  # With waves of 32, two compute units share 128 KB.
  groups = local_bytes[kernel] > 0 ? int(($2 == 32 ? 131072 : 65536) / local_bytes[kernel]) : 64
  by_memory = groups * int((items + $2 - 1) / $2) / 4
  occupancy = waves[kernel] < by_memory ? waves[kernel] : by_memory
  if (spilled > 0) print "spills", kernel, spilled " registers"
  else if (scratch[kernel] > 0 || occupancy < 4)
    print "heavy", kernel, registers[kernel] " registers, " scratch[kernel] " bytes of scratch, occupancy " occupancy
}
END { if (kernels == 0) print "unreadable" }
