// Integer arithmetic, so that every device gives the same bits.
uint stir(uint bits, uint rounds) {
  for (uint i = 0; i < rounds; ++i) bits = (bits ^ bits >> 15) * 2654435769u + i;
  return bits;
}

// Every item costs the same, and about one in 4096 touches memory.
kernel void even(global uint* counts, uint rounds) {
  const ulong item = get_global_id(0);
  const uint bits = stir((uint)item + 77777 * (uint)(item >> 32), rounds);
  if (bits >> 20 == 0) atomic_inc(&counts[bits % 1024]);
}

// Throws darts at a circle: `first` rounds for the first item, rising evenly by `rise` to the last. Eight
// independent darts a round let one work-group keep a compute unit busy, so more of them take longer.
kernel void darts(global uint* hits, ulong count, uint first, uint rise) {
  const uint item = get_global_id(0);
  const uint rounds = first + (uint)((ulong)rise * item / count);
  uint8 state = ((uint8)(1, 2, 3, 4, 5, 6, 7, 8) + 8 * item) * 2654435769u;
  uint8 inside = 0;
  for (uint i = 0; i < rounds; ++i) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    const uint8 x = state >> 17, y = state & 0x7FFF;
    inside += 1 - ((x * x + y * y) >> 30);
  }
  const uint4 sums = inside.lo + inside.hi;
  hits[item] = sums.x + sums.y + sums.z + sums.w;
}

kernel void transform(global const uint* given, global uint* made, uint rounds) {
  made[get_global_id(0)] = stir(given[get_global_id(0)], rounds);
}

kernel void advance(global uint* state, uint rounds) {
  state[get_global_id(0)] = stir(state[get_global_id(0)] + get_global_id(0), rounds);
}

kernel void churn(global const uint* dataset, global uint* state, uint dataset_size) {
  const uint item = get_global_id(0);
  state[item] = stir(state[item] + dataset[item % dataset_size], 64);
}

// Counts the numbers that lie below a threshold once they are stirred. A work-item takes every n-th.
kernel void count_below(global const uint* dataset, uint dataset_size, uint rounds, uint threshold,
                        global uint* total) {
  uint count = 0;
  for (uint i = get_global_id(0); i < dataset_size; i += get_global_size(0))
    count += stir(dataset[i], rounds) < threshold;
  atomic_add(total, count);
}

kernel void increment(global uint* state) { ++state[get_global_id(0)]; }

// Small whole numbers, so that sums of their products are exact in floats, in any order.
kernel void scatter(global float* first, global float* second) {
  const size_t cell = get_global_id(0);
  first[cell] = stir(cell, 2) >> 30;
  second[cell] = stir(cell, 3) >> 30;
}

kernel void diffuse_cube(global const float* grid, global float* next, int side) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), last = side - 1;
  const int cell = (z * side + y) * side + x, plane = side * side;
  const float around = grid[cell - (x > 0)] + grid[cell + (x < last)] + grid[cell - (y > 0) * side] +
                       grid[cell + (y < last) * side] + grid[cell - (z > 0) * plane] +
                       grid[cell + (z < last) * plane];
  next[cell] = 0.25f * grid[cell] + 0.125f * around;
}

// Adds the product of two square matrices to a third, in work-groups of 16 by 16.
kernel void multiply(global const float* first, global const float* second, global float* product, int side) {
  local float left[16][16], right[16][16];
  const int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < side; start += 16) {
    left[y][x] = first[row * side + start + x];
    right[y][x] = second[(start + y) * side + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 16; ++i) sum += left[y][i] * right[i][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  product[row * side + column] += sum;
}
