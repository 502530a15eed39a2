// Four pixels of three bytes are three words. They are shuffled as bytes, since shifting words together
// gives an instruction that Oclgrind lacks.
#pragma once

/// The top byte of each is unspecified.
static inline int4 unpack_triples(uint3 words) {
  return as_int4(as_uchar16((uint4)(words, 0)).s0123345667899abc);
}

static inline uint3 pack_triples(uint4 pixels) { return as_uint4(as_uchar16(pixels).s01245689acdeffff).xyz; }
