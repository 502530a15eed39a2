// Two arrays of bytes in one, the second at `offset`, with zeros after each. A work-item copies 16 bytes.
kernel void join_bytes(global const uchar* first, int first_count, global const uchar* second,
                       int second_count, int offset, global uchar* joined, int count) {
  const int at = 16 * (int)get_global_id(0);
  if (at >= count) return;
  global const uchar* source = at < offset ? first : second;
  const int from = at < offset ? at : at - offset;
  const int left = (at < offset ? first_count : second_count) - from;
  if (left >= 16) {
    vstore16(vload16(0, source + from), 0, joined + at);
  } else {
    for (int i = 0; i < 16; ++i) joined[at + i] = i < left ? source[from + i] : 0;
  }
}
