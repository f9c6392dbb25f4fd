// These kernels serve IntegrityCheck, which keeps its values in an array of cells. They are compiled ahead of
// the user's source and with the user's options. Every name starts with stint_, so that no -D replaces it.

// This runs as one work-item. The operations are IntegrityCheck::Note in worker/memory/integrity_check.hpp.
__kernel void stint_note(__global unsigned* stint_cells, __global unsigned* stint_out, unsigned stint_operation,
                         unsigned stint_at, unsigned stint_nonce) {
  // Without this test, PoCL 7.1 compiles the body so that it runs twice.
  if (get_global_id(0) != 0) return;
  __global unsigned* stint_c = stint_cells + stint_at;
  if (stint_operation == 0) {  // tick: one more link of a chain
    stint_c[0] = stint_c[0] * 1664525u + 1013904223u;
  } else if (stint_operation == 1) {  // watch: the digest just taken is the one to keep
    stint_c[2] = stint_c[0];
    stint_c[3] = stint_c[1];
    stint_c[0] = stint_c[1] = 0;
  } else if (stint_operation == 2) {  // compare
    if (stint_c[0] != stint_c[2] || stint_c[1] != stint_c[3]) stint_c[4] = 1;
    stint_c[0] = stint_c[1] = 0;
  } else if (stint_operation >= 4) {  // fetch: a tick, and a copy of some words to the cells after the chains
    stint_c[0] = stint_c[0] * 1664525u + 1013904223u;
    for (unsigned stint_i = 0; stint_i < stint_operation - 4; ++stint_i)
      stint_cells[4 + stint_i] = stint_out[stint_nonce + stint_i];
  } else {  // seal: an answer that no earlier read can hold
    for (unsigned stint_i = 0; stint_i < stint_at; ++stint_i) stint_out[stint_i] = stint_cells[stint_i] ^ stint_nonce;
  }
}

// Adds the digest of bytes [begin, end) to two cells. Work-item i starts at word i * spacing and takes
// `turns` words, `stride` apart. On a GPU, neighbouring items read neighbouring words. On a CPU, each item
// reads one run of words.
__kernel void stint_digest(__global const unsigned long* stint_words, unsigned long stint_begin,
                           unsigned long stint_end, unsigned stint_spacing, unsigned stint_stride,
                           unsigned stint_turns, __global unsigned* stint_cells, unsigned stint_at) {
  unsigned long stint_sum = 0;
  unsigned long stint_i = stint_begin / 8 + get_global_id(0) * stint_spacing;
  for (; stint_turns > 0 && stint_i < stint_end / 8; --stint_turns, stint_i += stint_stride) {
    // The top bits are folded down first. Otherwise two changed signs could cancel each other in the sum.
    unsigned long stint_mixed = stint_words[stint_i] + stint_i * 0x9E3779B97F4A7C15ul;
    stint_mixed = (stint_mixed ^ (stint_mixed >> 32)) * 0xD6E8FEB86659FD93ul;
    stint_sum += stint_mixed ^ (stint_mixed >> 29);
  }
  if (get_global_id(0) == 0) {
    for (stint_i = stint_end / 8 * 8; stint_i < stint_end; ++stint_i) {
      stint_sum = stint_sum * 257 + ((__global const unsigned char*)stint_words)[stint_i];
    }
  }
  if (stint_sum != 0) {
    atomic_add(stint_cells + stint_at, (unsigned)stint_sum);
    atomic_add(stint_cells + stint_at + 1, (unsigned)(stint_sum >> 32));
  }
}
